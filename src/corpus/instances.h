/* Finds the instances in an output folder of ours, of AFL or of AFL++. */
#ifndef MOBFUZZ_CORPUS_INSTANCES_H
#define MOBFUZZ_CORPUS_INSTANCES_H

#include <stdbool.h>

#include "base/error.h"
#include "base/folder.h"

/* Lists the paths of the folder itself and of those in it, as far as they have a queue or findings.
 * Fails if none has. The list is the caller's to free in any case. */
bool instances_find(const char *folder, struct name_list *instances, struct error *err);

/* Appends the paths of the files with an id in an instance's sub-folder, such as "crashes". */
void instances_list_files(const char *instance, const char *subfolder, struct name_list *paths);

#endif
