#include "llvm_mode/runtime/election.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* A note survives version scripts, stripping and section garbage collection, where an exported
 * symbol would not. Its type is the version of struct runtime. */
#define NOTE_TYPE 0x4d4f4201u
__asm__(".pushsection .note.mobfuzz, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 0x4d4f4201\n"
        ".asciz \"MobFuzz\"\n"
        ".long own_runtime - .\n"
        ".popsection\n");

struct runtime_note {
    ElfW(Nhdr) header;
    char owner[8];
    int32_t runtime_offset; /* from this field */
};

/* Weak, so that a static program does not take in the dynamic loader. */
#pragma weak dlopen

static const struct runtime *elected;
static const char *elected_path;

static const struct runtime *search_notes(uintptr_t start, size_t size, size_t alignment)
{
    size_t padding = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(struct runtime_note) <= size;) {
        const struct runtime_note *note = (const struct runtime_note *)(start + at);
        if (note->header.n_type == NOTE_TYPE && note->header.n_namesz == sizeof note->owner)
            return (const void *)((const char *)&note->runtime_offset + note->runtime_offset);
        at = (at + sizeof note->header + note->header.n_namesz + padding) & ~padding;
        at = (at + note->header.n_descsz + padding) & ~padding;
    }
    return NULL;
}

static int search_object(struct dl_phdr_info *object, size_t info_size, void *unused)
{
    (void)info_size;
    (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum && !elected; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            elected = search_notes(object->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                                   segment->p_align);
    }
    if (elected)
        elected_path = object->dlpi_name;
    return elected != NULL;
}

const struct runtime *process_runtime(void)
{
    /* A linker script may have dropped every note. */
    if (!elected && !dl_iterate_phdr(search_object, NULL))
        elected = &own_runtime;
    return elected;
}

void election_pin_own_copy(void)
{
    bool is_library = process_runtime() == &own_runtime && elected_path && *elected_path;
    if (is_library && dlopen)
        dlopen(elected_path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
