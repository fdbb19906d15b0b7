#include "llvm_mode/runtime/redirect.h"

#include <link.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "protocol/syscall.h"

struct request {
    const struct redirection *list;
    size_t count;
};

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *object, uint32_t type)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, int64_t tag)
{
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC);
    const ElfW(Dyn) *item = segment ? (const void *)(object->dlpi_addr + segment->p_vaddr) : NULL;
    for (; item && item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag)
            return item->d_un.d_ptr;
    return 0;
}

static void redirect_table(const struct request *request, const struct dl_phdr_info *object,
                           int64_t table_tag, int64_t size_tag)
{
    /* Some loaders have added the object's base to the table's address, and some have not. */
    uintptr_t address = dynamic_value(object, table_tag);
    const ElfW(Rela) *table =
        (const void *)(address < object->dlpi_addr ? address + object->dlpi_addr : address);
    size_t count = address ? dynamic_value(object, size_tag) / sizeof *table : 0;

    for (const ElfW(Rela) *item = table; item < table + count; item++) {
        const void **slot = (const void **)(object->dlpi_addr + item->r_offset);
        if (!ELF64_R_SYM(item->r_info) || item->r_offset % sizeof *slot != 0)
            continue;
        for (size_t i = 0; i < request->count; i++)
            if (*slot && *slot == request->list[i].from)
                *slot = request->list[i].to;
    }
}

/* The loader has made the whole pages of this segment read-only. */
static void protect_relocated(const struct dl_phdr_info *object, int protection)
{
    const ElfW(Phdr) *segment = find_segment(object, PT_GNU_RELRO);
    if (!segment)
        return;
    uintptr_t page_mask = ~(getauxval(AT_PAGESZ) - 1);
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    uintptr_t end = (start + segment->p_memsz) & page_mask;
    sys_call(SYS_mprotect, start & page_mask, end - (start & page_mask), protection);
}

static int redirect_object(struct dl_phdr_info *object, size_t info_size, void *request)
{
    (void)info_size;
    protect_relocated(object, PROT_READ | PROT_WRITE);
    redirect_table(request, object, DT_RELA, DT_RELASZ);
    redirect_table(request, object, DT_JMPREL, DT_PLTRELSZ);
    protect_relocated(object, PROT_READ);
    return 0;
}

void redirect_all(const struct redirection *list, size_t count)
{
    dl_iterate_phdr(redirect_object, &(struct request){ list, count });
}
