/* The files that a user hands to a companion command. The readers take the -f path, which may be
 * NULL, and refuse it as an input: every run overwrites it. */
#ifndef MOBFUZZ_TOOLS_RUNNING_USER_FILES_H
#define MOBFUZZ_TOOLS_RUNNING_USER_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/folder.h"
#include "base/result_file.h"

/* Returns the contents, to be freed. The file must not be empty. */
uint8_t *read_one_input(const char *path, const char *scratch_path, size_t *size,
                        struct error *err);

struct corpus_source {
    const char *folder;    /* searched without dot files; a campaign's folder means its queue */
    const char *list_file; /* holds a path on each line */
    const char *output;    /* left out, in case it lies within */
    const char *scratch_path;
    bool keeps_empty; /* empty files are inputs too */
};

/* Finds the inputs of folder and of list_file, either of which may be NULL. Fails if there are
 * none. The list is the caller's to free in any case. */
bool find_corpus(const struct corpus_source *source, struct input_list *inputs, struct error *err);

/* A name for each input in one flat folder: its own, with a number in front if that is taken. */
struct name_list flat_names(const struct input_list *inputs);

#endif
