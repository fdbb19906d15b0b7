/* Loading the user's libraries. They run inside the fuzzer, and are trusted as its own code is. */
#ifndef MOBFUZZ_MUTATE_SHARED_LIBRARY_H
#define MOBFUZZ_MUTATE_SHARED_LIBRARY_H

#include "base/error.h"

/* Returns a handle for dlsym and dlclose, or NULL, also if the library lacks the function that it
 * must have. A bare name is looked for in the current folder, then where dlopen looks. */
void *shared_library_open(const char *path, const char *required_function, struct error *err);

#endif
