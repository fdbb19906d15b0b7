/* The lines of a source file that a program's debug information names. */
#ifndef MOBFUZZ_TOOLS_RUNNING_SOURCE_TEXT_H
#define MOBFUZZ_TOOLS_RUNNING_SOURCE_TEXT_H

#include <stdint.h>

#include "base/folder.h"

/* Those from first to last, counted from 1, as far as the file has them. They lack their ends, and
 * a very long one is cut. The list is empty unless the path is that of a regular file. */
struct name_list source_text_read(const char *path, uint32_t first, uint32_t last);

#endif
