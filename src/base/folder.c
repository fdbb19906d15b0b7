#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/ticket_files.h"

/* Skipped files named one by one, for each reason. More would scroll the rest of start-up away. */
#define SKIPPED_FILE_WARNINGS 5u

static const char LIST_FAILED[] = "Unable to open a directory";

static bool make_folder(const char *path)
{
    if (mkdir(path, 0700) == 0)
        return true;
    int reason = errno;
    bool exists = path_is_folder(path);
    errno = reason;
    return exists;
}

/* On failure, errno says why the first parent that is missing cannot be made. */
static bool make_parents(const char *path)
{
    char *parent = text_copy(path);
    bool ok = true;
    for (char *slash = strchr(parent, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = slash == parent || make_folder(parent);
        *slash = '/';
    }
    int reason = errno == EEXIST ? ENOTDIR : errno;
    free(parent);
    errno = reason;
    return ok;
}

bool folder_create(const char *path, struct error *err)
{
    if (make_folder(path) || (make_parents(path) && make_folder(path)))
        return true;
    bool is_taken = errno == EEXIST || errno == ENOTDIR;
    error_from_errno(err, "Unable to create a directory", "create %s", path);
    if (is_taken)
        error_remedy(err, "name another folder, or move the file that is in its way");
    return false;
}

static int remove_below_top(const char *path, const struct stat *status, int type, struct FTW *at)
{
    (void)status;
    (void)type;
    if (at->level > 0)
        remove(path);
    return 0;
}

void folder_empty(const char *path)
{
    nftw(path, remove_below_top, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void folder_remove(const char *path)
{
    folder_empty(path);
    rmdir(path);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const struct dirent *next_item(DIR *folder)
{
    errno = 0;
    return readdir(folder);
}

bool folder_list(const char *path, struct name_list *list, struct error *err)
{
    *list = (struct name_list){ 0 };
    DIR *folder = opendir(path);
    if (!folder && errno == ENOMEM) /* or a caller might take the folder for empty */
        memory_run_out();
    if (!folder)
        return error_from_errno(err, LIST_FAILED, "open %s", path);

    for (const struct dirent *item; (item = next_item(folder));) {
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            name_list_add(list, item->d_name);
    }
    bool complete = errno == 0 || error_from_errno(err, LIST_FAILED, "list %s", path);
    closedir(folder);

    if (!complete)
        name_list_free(list);
    name_list_sort(list);
    return complete;
}

void name_list_add(struct name_list *list, const char *name)
{
    list->names = memory_grow(list->names, &list->capacity, list->count + 1, sizeof(char *));
    list->names[list->count++] = text_copy(name);
}

bool name_list_has(const struct name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

void name_list_sort(struct name_list *list)
{
    if (list->count > 1)
        qsort(list->names, list->count, sizeof(char *), compare_names);
}

void name_list_free(struct name_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    *list = (struct name_list){ 0 };
}

/* A search for input files. Folders wait in a list, so that depth costs no stack. */
struct search {
    struct input_list *found;
    size_t max_bytes;
    size_t root_length; /* of the part of a path that is not in an input's name */
    struct name_list folders;
    void *visited; /* a tsearch tree of "device:inode" */
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool is_first_visit(struct search *search, const struct stat *folder)
{
    char *key = text_format("%llu:%llu", (unsigned long long)folder->st_dev,
                            (unsigned long long)folder->st_ino);
    char **held = tsearch(key, &search->visited, compare_texts);
    if (held && *held == key)
        return true;
    free(key);
    return false;
}

static void leave_out(size_t *tally, const char *path, const char *reason)
{
    if (++*tally <= SKIPPED_FILE_WARNINGS)
        log_warning("Skipping %s: %s", path, reason);
    else if (*tally == SKIPPED_FILE_WARNINGS + 1)
        log_warning("Skipping more such files without naming them");
}

static bool is_crash_readme(const char *path)
{
    if (strcmp(path_name(path), "README.txt") != 0)
        return false;
    char *folder = path_parent(path);
    char *resolved = realpath(folder, NULL);
    bool in_crashes = resolved && starts_with(path_name(resolved), "crashes");
    free(resolved);
    free(folder);
    return in_crashes;
}

static bool is_part_of_ticket(const char *path)
{
    const char *name = path_name(path);
    if (strcmp(name, TICKET_TEXT) != 0 && strcmp(name, TICKET_REPORT) != 0 &&
        strcmp(name, TICKET_SCRIPT) != 0)
        return false;
    char *script = text_format("%.*s" TICKET_SCRIPT, (int)(name - path), path);
    char *text = text_format("%.*s" TICKET_TEXT, (int)(name - path), path);
    bool is_ticket = path_exists(script) && path_exists(text);
    free(script);
    free(text);
    return is_ticket;
}

static void consider_file(struct search *search, const char *path, size_t size)
{
    struct input_list *list = search->found;
    if (size == 0 && !list->keeps_empty) {
        list->empty++;
    } else if (size > search->max_bytes) {
        char *reason = text_format("it is larger than %zu bytes", search->max_bytes);
        leave_out(&list->too_large, path, reason);
        free(reason);
    } else if (access(path, R_OK) != 0) {
        leave_out(&list->unreadable, path, strerror(errno));
    } else {
        char *copy = text_copy(path);
        list->files =
            memory_grow(list->files, &list->capacity, list->count + 1, sizeof *list->files);
        list->files[list->count++] =
            (struct listed_file){ .path = copy, .name = copy + search->root_length, .size = size };
    }
}

static void consider(struct search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        leave_out(&search->found->unreadable, path, strerror(errno));
    } else if (S_ISREG(status.st_mode) && !is_crash_readme(path) && !is_part_of_ticket(path)) {
        consider_file(search, path, (size_t)status.st_size);
    } else if (S_ISDIR(status.st_mode) && *path_name(path) != '.' &&
               is_first_visit(search, &status)) {
        name_list_add(&search->folders, path);
    }
}

static bool search_folder(struct search *search, const char *folder, struct error *err)
{
    struct name_list items;
    if (!folder_list(folder, &items, err))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        char *path = path_join(folder, items.names[i]);
        consider(search, path);
        free(path);
    }
    name_list_free(&items);
    return true;
}

bool folder_find_inputs(const char *path, size_t max_bytes, const char *excluded,
                        struct input_list *list, struct error *err)
{
    struct search search = { .found = list, .max_bytes = max_bytes };
    struct stat status;
    if (stat(path, &status) != 0)
        return error_from_errno(err, LIST_FAILED, "open %s", path);
    if (S_ISREG(status.st_mode)) {
        search.root_length = (size_t)(path_name(path) - path);
        consider_file(&search, path, (size_t)status.st_size);
        return true;
    }

    search.root_length = strlen(path) + (*path_name(path) != '\0');
    is_first_visit(&search, &status);
    if (excluded && stat(excluded, &status) == 0)
        is_first_visit(&search, &status);

    bool listed = search_folder(&search, path, err);
    for (size_t i = 0; i < search.folders.count; i++) {
        struct error closed;
        if (!search_folder(&search, search.folders.names[i], &closed))
            leave_out(&list->unreadable, search.folders.names[i], closed.cause);
    }
    name_list_free(&search.folders);
    tdestroy(search.visited, free);
    return listed;
}

static int compare_by_size(const void *a, const void *b)
{
    const struct listed_file *left = a;
    const struct listed_file *right = b;
    if (left->size != right->size)
        return left->size < right->size ? -1 : 1;
    return strcmp(left->path, right->path);
}

void input_list_sort_by_size(struct input_list *list, size_t first)
{
    if (list->count > first)
        qsort(list->files + first, list->count - first, sizeof *list->files, compare_by_size);
}

void input_list_free(struct input_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->files[i].path);
    free(list->files);
    *list = (struct input_list){ 0 };
}
