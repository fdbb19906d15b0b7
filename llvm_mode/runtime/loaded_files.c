#include "llvm_mode/runtime/loaded_files.h"

#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>

#include "protocol/syscall.h"

struct segment {
    uintptr_t start;
    size_t size;
    const char *path; /* "" for the program */
};

/* The segment comes with the address that is sought as its start. */
static int find_segment(struct dl_phdr_info *object, size_t info_size, void *context)
{
    (void)info_size;
    struct segment *segment = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_LOAD && segment->start - start < header->p_memsz) {
            *segment = (struct segment){ start, header->p_memsz, object->dlpi_name };
            return true;
        }
    }
    return false;
}

void loaded_files_add(struct loaded_files *files, const struct chunk *chunk)
{
    static struct segment last;
    if ((uintptr_t)chunk - last.start < last.size)
        return;
    last = (struct segment){ .start = (uintptr_t)chunk };
    uint32_t number = atomic_fetch_add(&files->count, 1);
    if (number >= LOADED_FILES_MAX || !dl_iterate_phdr(find_segment, &last))
        return;

    /* Volatile, or the loop could become a call that a sanitizer watches. */
    volatile char *path = files->paths[number];
    for (size_t i = 0; last.path[i] && i < PATH_MAX - 1; i++)
        path[i] = last.path[i];
    if (!*path)
        sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, PATH_MAX - 1);
}
