/* Points the loaded program and libraries at other functions, by changing what the dynamic loader
 * has written into them. Calls within one file, as in a static program, are out of its reach. */
#ifndef MOBFUZZ_LLVM_MODE_RUNTIME_REDIRECT_H
#define MOBFUZZ_LLVM_MODE_RUNTIME_REDIRECT_H

#include <stddef.h>

struct redirection {
    const void *from; /* NULL matches nothing */
    const void *to;
};

/* Symbols must have been bound already, as under LD_BIND_NOW. */
void redirect_all(const struct redirection *list, size_t count);

#endif
