/* Whole files and their paths. A file that is written here is there whole or not at all, whenever
 * the process is killed or the disk fills. Nothing waits for the disk, so that does not extend to
 * a power cut. */
#ifndef MOBFUZZ_BASE_FILE_H
#define MOBFUZZ_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The most that is read of fuzzer_stats and mobfuzz_state: far above what we write, and only there
 * to keep a stray file from filling memory. */
#define STATS_FILE_MAX_BYTES (4u << 20)
#define STATE_FILE_MAX_BYTES (256u << 20)

/* Returns the contents, to be freed, followed by a NUL that *size does not count. Reads pipes and
 * /proc files too. NULL if the file cannot be read or holds more than max_bytes. */
uint8_t *file_read(const char *path, size_t max_bytes, size_t *size, struct error *err);

/* Creates or replaces path, with mode 0600, by way of a temporary file beside it. What path led to
 * before, by a hard or a symbolic link, is not changed: so this is not for /dev/stdout. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *err);

/* The name, to be freed, of this process's temporary file in a folder. */
#define TEMPORARY_PREFIX ".partial."
char *file_temporary_in(const char *folder);

/* The same for a folder that others watch: the caller names a temporary file outside it, on the
 * same file system. On failure errno says why. */
bool file_write_via(const char *temporary, const char *path, const void *bytes, size_t size,
                    struct error *err);

/* Makes path, which must not exist, a hard link to the file that source leads to, or else a copy
 * of it. */
bool file_link_or_copy(const char *source, const char *path, struct error *err);

/* Succeeds also if there is no such file. */
bool file_remove(const char *path, struct error *err);

/* Writes all the bytes, in spite of signals and short writes. On failure errno says why. */
bool file_write_all(int fd, const void *bytes, size_t size);

/* These follow symbolic links. */
bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_is_executable(const char *path);
bool path_same_file(const char *a, const char *b);
bool path_lies_within(const char *path, const char *folder); /* or is it; both must exist */

/* What follows the last slash. Points into path. */
const char *path_name(const char *path);

/* The caller frees these. None of them resolves links or needs the path to exist. */
char *path_join(const char *folder, const char *name);
char *path_parent(const char *path); /* "." if path has no folder in it */
char *path_absolute(const char *path);

/* The first executable of that name, to be freed, in a list such as PATH. NULL if none is. */
char *path_search(const char *folders, const char *name);

/* The path, to be freed, of one of our preloaded libraries, or NULL. */
char *path_of_own_library(const char *name);

#endif
