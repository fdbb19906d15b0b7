#include "tools/libfuzzer/corpus.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/result_file.h"
#include "base/sha1.h"

bool corpus_list(const char *path, struct input_list *list, struct error *err)
{
    return folder_find_inputs(path, SIZE_MAX, NULL, list, err);
}

uint8_t *corpus_read(const struct listed_file *file, size_t max_bytes, size_t *size)
{
    FILE *in = fopen(file->path, "re");
    if (!in) {
        if (errno != ENOENT)
            log_warning("Skipping %s: %s", file->path, strerror(errno));
        return NULL;
    }
    uint8_t *bytes = memory_alloc(MIN(file->size, max_bytes), 1);
    *size = fread(bytes, 1, MIN(file->size, max_bytes), in);
    fclose(in);
    if (*size > 0)
        return bytes;
    free(bytes);
    return NULL;
}

bool corpus_write_file(const char *path, const uint8_t *bytes, size_t size, struct error *err)
{
    if (!write_result(path, bytes, size, err))
        return false;
    mode_t mask = umask(0);
    umask(mask);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        chmod(path, 0666 & ~mask);
    return true;
}

bool corpus_add(const char *folder, const uint8_t *bytes, size_t size, char **path,
                struct error *err)
{
    *path = path_join(folder, sha1_of(bytes, size).hex);
    bool is_there = path_exists(*path);
    bool ok = is_there || corpus_write_file(*path, bytes, size, err);
    if (is_there || !ok) {
        free(*path);
        *path = NULL;
    }
    return ok;
}
