#include "report/series.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"

#define HEADLINE "Unable to write statistics"

static bool has_other_header(const char *path, const char *header)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    int byte = fgetc(file);
    for (; *header && byte == *header; header++)
        byte = fgetc(file);
    fclose(file);
    return *header && byte != EOF;
}

static bool set_aside(const char *path, struct error *err)
{
    char *aside = text_format("%s.%" PRIu64, path, clock_unix_seconds());
    bool ok = rename(path, aside) == 0 || error_from_errno(err, HEADLINE, "rename %s", path);
    if (ok)
        log_warning("%s has other columns than ours, and is now %s.", path, path_name(aside));
    free(aside);
    return ok;
}

/* The size of the file up to its last newline. */
static off_t size_of_whole_rows(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last = 0;
    while (size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n')
        size--;
    return size;
}

static bool drop_half_row(const struct series *series)
{
    return ftruncate(series->fd, size_of_whole_rows(series->fd)) == 0;
}

bool series_open(struct series *series, const char *folder, const char *name, const char *header,
                 struct error *err)
{
    *series = (struct series){ .path = path_join(folder, name), .fd = -1 };
    if (has_other_header(series->path, header) && !set_aside(series->path, err))
        return false;
    series->fd = open(series->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (series->fd < 0 || !drop_half_row(series))
        return error_from_errno(err, HEADLINE, "open %s", series->path);
    return size_of_whole_rows(series->fd) > 0 || series_append(series, header, err);
}

bool series_append(struct series *series, const char *row, struct error *err)
{
    if (file_write_all(series->fd, row, strlen(row)))
        return true;
    error_from_errno(err, HEADLINE, "write to %s", series->path);
    drop_half_row(series);
    return false;
}

void series_close(struct series *series)
{
    if (series->path && series->fd >= 0)
        close(series->fd);
    free(series->path);
    *series = (struct series){ 0 };
}
