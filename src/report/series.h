/* A file of a header and rows that only grows, also across a resume. It never keeps half a row: not
 * after a full disk, and not after the next start if the process was killed. */
#ifndef MOBFUZZ_REPORT_SERIES_H
#define MOBFUZZ_REPORT_SERIES_H

#include <stdbool.h>

#include "base/error.h"

/* All zero is closed. */
struct series {
    char *path;
    int fd;
};

/* The header and the rows end in a newline. An earlier file with another header is set aside. */
bool series_open(struct series *series, const char *folder, const char *name, const char *header,
                 struct error *err);
bool series_append(struct series *series, const char *row, struct error *err);
void series_close(struct series *series);

#endif
