#include "executor/open_sockets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"

/* A table in /proc/net, and its columns. A socket serves clients if one of them has this text. */
static const struct table {
    const char *file;
    const char *kind;
    unsigned inode_column;
    unsigned name_column;
    unsigned state_column;
    const char *serving;
} tables[] = {
    { "tcp", "tcp", 9, 1, 3, "0A" },         { "tcp6", "tcp", 9, 1, 3, "0A" },
    { "udp", "udp", 9, 1, 3, "07" },         { "udp6", "udp", 9, 1, 3, "07" },
    { "unix", "unix", 6, 7, 3, "00010000" }, { "unix", "unix", 6, 7, 4, "0002" },
};

enum { COLUMNS = 10 };

static char *name_in_row(const struct table *table, char *row, uint64_t inode)
{
    const char *columns[COLUMNS];
    for (unsigned i = 0; i < COLUMNS; i++) {
        const char *word = strtok_r(row, " \n", &row);
        columns[i] = word ? word : "";
    }
    const char *name = columns[table->name_column];
    if (strtoull(columns[table->inode_column], NULL, 10) != inode || !*name ||
        strcmp(columns[table->state_column], table->serving) != 0)
        return NULL;
    const char *port = strcmp(table->kind, "unix") == 0 ? NULL : strchr(name, ':');
    return port ? text_format("%s:%lu", table->kind, strtoul(port + 1, NULL, 16))
                : text_format("%s:%s", table->kind, name);
}

static char *name_in_table(const struct table *table, int process_id, uint64_t inode)
{
    char *path = text_format("/proc/%d/net/%s", process_id, table->file);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return NULL;
    char *name = NULL;
    for (char row[512]; !name && fgets(row, sizeof row, file);)
        name = name_in_row(table, row, inode);
    fclose(file);
    return name;
}

char *open_socket_of(int process_id)
{
    struct error ignored;
    struct name_list descriptors = { 0 };
    char *folder = text_format("/proc/%d/fd", process_id);
    char *name = NULL;
    folder_list(folder, &descriptors, &ignored);
    for (size_t i = 0; !name && i < descriptors.count; i++) {
        struct stat status;
        char *path = path_join(folder, descriptors.names[i]);
        bool is_socket = stat(path, &status) == 0 && S_ISSOCK(status.st_mode);
        for (size_t row = 0; is_socket && !name && row < COUNT_OF(tables); row++)
            name = name_in_table(&tables[row], process_id, status.st_ino);
        free(path);
    }
    name_list_free(&descriptors);
    free(folder);
    return name;
}
