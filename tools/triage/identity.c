#include "tools/triage/identity.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "tools/running/helper.h"

#define SHA256_DIGITS 64

static bool is_elf(const char *path)
{
    char magic[SELFMAG] = "";
    FILE *file = fopen(path, "rbe");
    bool is = file && fread(magic, SELFMAG, 1, file) == 1 && memcmp(magic, ELFMAG, SELFMAG) == 0;
    if (file)
        fclose(file);
    return is;
}

/* The lines "    Build ID: 12ab" and "[    1f] clang version 14.0.6". */
static void read_notes(struct identity *identity)
{
    struct error ignored;
    size_t size;
    char *tool = is_elf(identity->path) ? helper_find_llvm("llvm-readelf", 0, &ignored) : NULL;
    char *argv[] = { tool, "--notes", "--section-headers", identity->path, NULL };
    char *notes = tool ? helper_run(argv, "", &size, &ignored) : NULL;
    const char *id = notes ? strstr(notes, "Build ID: ") : NULL;
    if (id) {
        id += strlen("Build ID: ");
        identity->build_id = text_format("%.*s", (int)strcspn(id, "\n"), id);
    }

    /* It complains if asked for a section that is not there. */
    argv[1] = "--string-dump";
    argv[2] = ".comment";
    char *comment =
        notes && strstr(notes, "] .comment ") ? helper_run(argv, "", &size, &ignored) : NULL;
    struct text_buffer compilers = { 0 };
    for (const char *at = comment; at && (at = strstr(at, "] "));) {
        at += strspn(at, "] ");
        text_append(&compilers, "%s%.*s", compilers.text ? "; " : "", (int)strcspn(at, "\n"), at);
    }
    identity->compilers = compilers.text;
    free(comment);
    free(notes);
    free(tool);
}

/* sha256sum begins with a backslash if it has had to escape the name. */
static char *read_sha256(char *path)
{
    struct error ignored;
    size_t size;
    char *line = helper_run((char *[]){ "sha256sum", path, NULL }, "", &size, &ignored);
    char *sum = line ? text_format("%.*s", SHA256_DIGITS, line + (*line == '\\')) : NULL;
    free(line);
    return sum;
}

struct identity identity_of(struct identities *identities, const char *name)
{
    char *found = strchr(name, '/') ? NULL : path_search(getenv("PATH"), name);
    struct identity identity = { .path = path_absolute(found ? found : name) };
    free(found);
    for (size_t i = 0; i < identities->count; i++) {
        if (strcmp(identities->items[i].path, identity.path) == 0) {
            free(identity.path);
            return identities->items[i];
        }
    }
    if (path_exists(identity.path)) {
        identity.sha256 = read_sha256(identity.path);
        read_notes(&identity);
    }
    identities->items = memory_grow(identities->items, &identities->capacity, identities->count + 1,
                                    sizeof identity);
    return identities->items[identities->count++] = identity;
}

void identities_free(struct identities *identities)
{
    for (size_t i = 0; i < identities->count; i++) {
        free(identities->items[i].path);
        free(identities->items[i].sha256);
        free(identities->items[i].build_id);
        free(identities->items[i].compilers);
    }
    free(identities->items);
}
