#include "llvm_mode/runtime/election.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#include "llvm_mode/runtime/notes.h"

/* The note's type is the version of struct runtime, and its content the distance to that. */
#define NOTE_TYPE 0x4d4f4202u
__asm__(".pushsection .note.mobfuzz, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 0x4d4f4202\n"
        ".asciz \"MobFuzz\"\n"
        ".long own_runtime - .\n"
        ".popsection\n");

/* Weak, so that a static program does not take in the dynamic loader. */
#pragma weak dlopen

static const struct runtime *elected;
static const char *elected_path;

static bool elect(const void *content, const char *object_path)
{
    elected = (const void *)((const char *)content + *(const int32_t *)content);
    elected_path = object_path;
    return true;
}

const struct runtime *process_runtime(void)
{
    /* A linker script may have dropped every note. */
    if (!elected && !notes_search(NOTE_TYPE, elect))
        elected = &own_runtime;
    return elected;
}

void election_pin_own_copy(void)
{
    bool is_library = process_runtime() == &own_runtime && elected_path && *elected_path;
    if (is_library && dlopen)
        dlopen(elected_path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
