/* Tells the fuzzer which files hold instrumented code, so that it can read their flow graphs. */
#ifndef MOBFUZZ_RUNTIME_LOADED_FILES_H
#define MOBFUZZ_RUNTIME_LOADED_FILES_H

#include "protocol/channel.h"

/* Adds the program or library that the chunk is in, unless the last one was in it too. */
void loaded_files_add(struct loaded_files *files, const struct chunk *chunk);

#endif
