/* libFuzzer's corpus folders: read with their sub-folders, and written flat, by SHA-1. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_CORPUS_H
#define MOBFUZZ_TOOLS_LIBFUZZER_CORPUS_H

#include <stdint.h>

#include "base/folder.h"

/* Appends the files of a folder, or one file, however long they are. */
bool corpus_list(const char *path, struct input_list *list, struct error *err);

/* The start of the file, to be freed. NULL if it is empty or cannot be read. That gets a warning,
 * unless it is gone, as when another job has put a shorter one in its place. */
uint8_t *corpus_read(const struct listed_file *file, size_t max_bytes, size_t *size);

/* Sets *path, to be freed, if this call has made the file, and otherwise to NULL. */
bool corpus_add(const char *folder, const uint8_t *bytes, size_t size, char **path,
                struct error *err);

/* With the mode that the umask allows, as CI often collects files under another user. */
bool corpus_write_file(const char *path, const uint8_t *bytes, size_t size, struct error *err);

#endif
