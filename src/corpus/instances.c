#include "corpus/instances.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "corpus/names.h"

static bool has_subfolder(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    bool is_there = path_is_folder(path);
    free(path);
    return is_there;
}

static bool is_instance(const char *folder)
{
    return has_subfolder(folder, "queue") || has_subfolder(folder, "crashes");
}

static void add_without_last_slash(struct name_list *instances, const char *folder)
{
    name_list_add(instances, folder);
    char *path = instances->names[instances->count - 1];
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
}

bool instances_find(const char *folder, struct name_list *instances, struct error *err)
{
    struct name_list items;
    *instances = (struct name_list){ 0 };
    if (!folder_list(folder, &items, err))
        return false;
    if (is_instance(folder))
        add_without_last_slash(instances, folder);
    for (size_t i = 0; i < items.count; i++) {
        char *path = path_join(folder, items.names[i]);
        if (is_instance(path) && !path_same_file(path, folder))
            name_list_add(instances, path);
        free(path);
    }
    name_list_free(&items);

    if (instances->count > 0)
        return true;
    error_set(err, "No campaign found",
              "there is no queue/ or crashes/ in %s or one level below it", folder);
    return error_remedy(err, "name the folder that was given to the fuzzer's -o");
}

void instances_list_files(const char *instance, const char *subfolder, struct name_list *paths)
{
    struct error ignored;
    struct name_list items;
    char *folder = path_join(instance, subfolder);
    folder_list(folder, &items, &ignored);
    for (size_t i = 0; i < items.count; i++) {
        uint32_t id;
        char *path = path_join(folder, items.names[i]);
        if (name_read_id(items.names[i], &id))
            name_list_add(paths, path);
        free(path);
    }
    name_list_free(&items);
    free(folder);
}
