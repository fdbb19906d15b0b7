/* Replaces a function by writing a jump over its first instructions. Unlike a redirection, that
 * also takes libc's calls to itself, those of libraries that are loaded later, and those that a
 * sanitizer passes on after its checks. Only x86-64 has it. */
#ifndef MOBFUZZ_RUNTIME_PATCH_H
#define MOBFUZZ_RUNTIME_PATCH_H

#include <stddef.h>
#include <stdint.h>

struct patch {
    void *function;
    uint8_t old_code[12];
};

/* These end the process by input_fail if they cannot be done. No thread may be in the function. */
struct patch patch_apply(void *function, const void *replacement);
void patch_undo(const struct patch *patch);

struct replacement {
    const char *name; /* passed over if this libc lacks it */
    const void *function;
};
void patch_libc(const struct replacement *list, size_t count);

#endif
