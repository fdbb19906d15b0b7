#include "corpus/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "corpus/layout.h"

/* The first line is this and 16 hexadecimal digits that differ from start to start. */
#define SIGNATURE    "MobFuzz journal 1 "
#define HEADER_BYTES (sizeof SIGNATURE + 16)

struct journal journal_begin(const struct output *output)
{
    struct error ignored;
    char header[HEADER_BYTES + 1];
    snprintf(header, sizeof header, SIGNATURE "%016" PRIx64 "\n",
             clock_now_ns() ^ clock_unix_seconds() << 32);
    if (!output->config.instance ||
        !output_write(output, JOURNAL_FILE, header, HEADER_BYTES, &ignored))
        return (struct journal){ 0 };

    char *path = output_path(output, JOURNAL_FILE);
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    free(path);
    return (struct journal){ .is_open = fd >= 0, .fd = fd };
}

void journal_add(const struct journal *journal, const char *name)
{
    if (!journal->is_open)
        return;
    char *line = text_format("%s\n", name);
    file_write_all(journal->fd, line, strlen(line));
    free(line);
}

void journal_close(struct journal *journal)
{
    if (journal->is_open)
        close(journal->fd);
    journal->is_open = false;
}

static uint64_t read_edition(int fd)
{
    char header[HEADER_BYTES];
    bool is_ours = pread(fd, header, sizeof header, 0) == sizeof header &&
                   memcmp(header, SIGNATURE, strlen(SIGNATURE)) == 0;
    return is_ours ? hash_bytes(header, sizeof header) | 1 : 0;
}

/* A last line without its newline waits for the next call. */
static void read_lines(struct journal_reader *reader, int fd, struct name_list *names)
{
    char block[16 << 10];
    for (ssize_t size; (size = pread(fd, block, sizeof block, (off_t)reader->offset)) > 0;) {
        char *line = block;
        for (char *end; (end = memchr(line, '\n', (size_t)(block + size - line))); line = end + 1) {
            *end = '\0';
            name_list_add(names, line);
        }
        reader->offset += (uint64_t)(line - block);
        if (line == block || (size_t)size < sizeof block)
            return;
    }
}

bool journal_read(struct journal_reader *reader, const char *path, struct name_list *names)
{
    struct stat status = { 0 };
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    uint64_t edition = fd >= 0 && fstat(fd, &status) == 0 ? read_edition(fd) : 0;
    bool continues = edition == reader->edition;
    if (!continues)
        *reader = (struct journal_reader){ .edition = edition, .offset = (uint64_t)status.st_size };
    else if (edition && (uint64_t)status.st_size > reader->offset)
        read_lines(reader, fd, names);
    if (fd >= 0)
        close(fd);
    return continues;
}
