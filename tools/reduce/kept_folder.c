#include "tools/reduce/kept_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/text.h"

#define ASIDE_PREFIX ".replaced-"

static bool is_entry(const char *name)
{
    return strncmp(name, "id:", 3) == 0 || strncmp(name, "id_", 3) == 0;
}

static bool is_ours(const char *name)
{
    return is_entry(name) || strcmp(name, TRACES_FOLDER) == 0 || starts_with(name, ASIDE_PREFIX);
}

bool kept_folder_check(const char *folder, struct error *err)
{
    if (!path_exists(folder))
        return true;
    struct name_list list = { 0 };
    bool ok = folder_list(folder, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        if (!is_ours(list.names[i])) {
            error_set(err, "The output folder exists and is not empty", "%s holds %s", folder,
                      list.names[i]);
            ok = error_remedy(err, "name a new folder, or empty this one");
        }
    }
    name_list_free(&list);
    return ok;
}

/* Makes *aside when the first entry needs it. */
static bool take_out(const char *folder, const char *path, char **aside, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 1)
        return file_remove(path, err);

    if (!*aside) {
        *aside = path_join(folder, ASIDE_PREFIX "XXXXXX");
        if (!mkdtemp(*aside))
            return error_from_errno(err, "Unable to clear the output", "create %s", *aside);
        log_warning("Moving earlier entries that may be the only copies to %s", *aside);
    }
    char *new_path = path_join(*aside, path_name(path));
    bool ok = rename(path, new_path) == 0 ||
              error_from_errno(err, "Unable to clear the output", "move %s", path);
    free(new_path);
    return ok;
}

bool kept_folder_clear(const char *folder, struct error *err)
{
    struct name_list list = { 0 };
    char *aside = NULL;
    bool ok = folder_create(folder, err) && folder_list(folder, &list, err);
    for (size_t i = 0; ok && i < list.count; i++) {
        char *path = path_join(folder, list.names[i]);
        ok = !is_entry(list.names[i]) || take_out(folder, path, &aside, err);
        free(path);
    }
    free(aside);
    name_list_free(&list);
    return ok;
}
