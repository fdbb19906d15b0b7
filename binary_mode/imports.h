/* The slots in which the dynamic loader puts the functions that a file imports. A call through one
 * looks like a call through any global pointer, but always leads to the same function. */
#ifndef MOBFUZZ_BINARY_MODE_IMPORTS_H
#define MOBFUZZ_BINARY_MODE_IMPORTS_H

#include <link.h>

#include "binary_mode/decode.h"

struct imports {
    struct span sealed; /* made read-only once it is filled */
    struct span table;  /* the slots of the PLT */
};

struct imports imports_of(const struct dl_phdr_info *file);

/* The imported function that a call or a direct jump leads to, or 0. */
uintptr_t imports_callee(const struct imports *imports, const struct instruction *transfer,
                         struct span code);

#endif
