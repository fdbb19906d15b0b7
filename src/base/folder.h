/* Making, listing and removing folders. A folder is listed in byte order of the names, whatever the
 * locale or the file system, so that a campaign repeats. */
#ifndef MOBFUZZ_BASE_FOLDER_H
#define MOBFUZZ_BASE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Creates the folder and any missing parents, with mode 0700. It may exist already. */
bool folder_create(const char *path, struct error *err);

/* For scratch folders of our own. They do what they can, and follow no symbolic link. */
void folder_empty(const char *path);
void folder_remove(const char *path);

struct name_list {
    char **names;
    size_t count;
    size_t capacity;
};

/* Lists everything in the folder but "." and "..". On failure the list is empty, and errno says
 * why. */
bool folder_list(const char *path, struct name_list *list, struct error *err);

/* Appends a copy. All zero is an empty list. */
void name_list_add(struct name_list *list, const char *name);
bool name_list_has(const struct name_list *list, const char *name);
void name_list_sort(struct name_list *list);
void name_list_free(struct name_list *list);

struct listed_file {
    char *path;       /* begins with the path that was searched */
    const char *name; /* the end of path: what lies below that folder, such as "png/a.png" */
    size_t size;
};

/* All zero is an empty list. */
struct input_list {
    struct listed_file *files;
    size_t count;
    size_t capacity;
    bool keeps_empty; /* the caller's choice */

    /* Files that were left out. */
    size_t empty;
    size_t too_large;
    size_t unreadable; /* with broken links and closed sub-folders */
};

/* Appends the regular files of 1 to max_bytes bytes at or under path, which may be a single file.
 * A folder's files come before those of its sub-folders. Follows symbolic links, and enters each
 * folder once, so loops do no harm. Passes over hidden sub-folders (.state, .git), the README.txt
 * of a crashes folder, all but the input of a bug's folder, and the folder `excluded`, which may be
 * NULL: name the output folder there, in case it lies within. Warns of the first few files that are
 * too large or unreadable. Fails only if path itself cannot be read. */
bool folder_find_inputs(const char *path, size_t max_bytes, const char *excluded,
                        struct input_list *list, struct error *err);
void input_list_free(struct input_list *list);

/* Sorts the files from this index on: the smallest first, and equals by path. */
void input_list_sort_by_size(struct input_list *list, size_t first);

#endif
