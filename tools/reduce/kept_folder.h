/* afl-cmin's output folder. Scripts run afl-cmin again into the same folder, where AFL deletes the
 * entries of the last run. We delete one only if another hard link to it remains, and move the
 * rest to a hidden sub-folder, which fuzzers pass over. */
#ifndef MOBFUZZ_TOOLS_REDUCE_KEPT_FOLDER_H
#define MOBFUZZ_TOOLS_REDUCE_KEPT_FOLDER_H

#include <stdbool.h>

#include "base/error.h"

#define TRACES_FOLDER ".traces"

/* Changes nothing. The folder must be missing, or hold only what an earlier run left: files named
 * id:* or id_*, and our own hidden folders. */
bool kept_folder_check(const char *folder, struct error *err);

/* Creates the folder, or takes the earlier entries out of it. */
bool kept_folder_clear(const char *folder, struct error *err);

#endif
