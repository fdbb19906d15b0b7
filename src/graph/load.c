#include "graph/load.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "graph/records.h"

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool find_section(int fd, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !read_at(fd, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    char name[sizeof GRAPH_SECTION];
    for (size_t i = 0; i < header.e_shnum; i++)
        if (read_at(fd, section, sizeof *section, header.e_shoff + i * sizeof *section) &&
            read_at(fd, name, sizeof name, names.sh_offset + section->sh_name) &&
            memcmp(name, GRAPH_SECTION, sizeof name) == 0)
            return true;
    return false;
}

static bool add_file(struct records *records, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    Elf64_Shdr section;
    struct stat status;
    bool ok = find_section(fd, &section) && fstat(fd, &status) == 0 &&
              section.sh_size <= (uint64_t)status.st_size;
    uint8_t *bytes = ok ? memory_alloc(section.sh_size, 1) : NULL;
    ok = ok && read_at(fd, bytes, section.sh_size, section.sh_offset) &&
         records_add_section(records, bytes, section.sh_size);
    free(bytes);
    close(fd);
    return ok;
}

bool graph_load(struct graph *graph, const struct executor *executor, struct error *err)
{
    struct name_list paths = executor_loaded_files(executor);
    struct name_list lacking = { 0 };
    struct records *records = records_create(executor_chunks(executor));
    for (size_t i = 0; i < paths.count; i++)
        if (!add_file(records, paths.names[i]))
            name_list_add(&lacking, paths.names[i]);
    *graph = records_finish(records);

    bool ok = lacking.count < paths.count;
    for (size_t i = 0; ok && i < lacking.count; i++)
        log_warning("The code of %s is left out, as it has no flow graph of this version. Build it "
                    "again with afl-clang-fast.",
                    lacking.names[i]);
    name_list_free(&lacking);
    name_list_free(&paths);
    if (ok)
        return true;
    graph_free(graph);
    error_set(err, "No flow graph", "%s has none that this version can read",
              executor_status(executor)->program_path);
    return error_remedy(err, "build it with this version's afl-clang-fast, without "
                             "AFL_INST_RATIO, and do not strip it");
}
