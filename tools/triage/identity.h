/* Says which build a file is, so that a maintainer can tell whether theirs is the same. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_IDENTITY_H
#define MOBFUZZ_TOOLS_TRIAGE_IDENTITY_H

#include <stddef.h>

/* Its texts are NULL where the file does not tell. */
struct identity {
    char *path;
    char *sha256;
    char *build_id;  /* the linker's */
    char *compilers; /* as they have signed it, separated by semicolons */
};

/* The files read so far. All zero is none. */
struct identities {
    struct identity *items;
    size_t count;
    size_t capacity;
};

/* A name without a slash is looked for in PATH. The list owns the result's strings. */
struct identity identity_of(struct identities *identities, const char *name);
void identities_free(struct identities *identities);

#endif
