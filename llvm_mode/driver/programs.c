#include "llvm_mode/driver/programs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define OWN_EXECUTABLE "/proc/self/exe"

char *program_own_path(const char *argv0)
{
    char *path = realpath(OWN_EXECUTABLE, NULL);
    if (!path)
        path = realpath(argv0, NULL);
    return path ? path : text_copy(argv0);
}

static bool is_other_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 &&
           !path_same_file(path, OWN_EXECUTABLE);
}

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return is_other_program(name) ? text_copy(name) : NULL;

    const char *search_path = getenv("PATH");
    char *folders = text_copy(search_path ? search_path : "/usr/local/bin:/usr/bin:/bin");
    char *found = NULL;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *path = text_format("%s/%s", *folder ? folder : ".", name);
        if (is_other_program(path))
            found = path;
        else
            free(path);
    }
    free(folders);
    return found;
}
