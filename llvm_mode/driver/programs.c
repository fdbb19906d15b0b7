#include "llvm_mode/driver/programs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

#define OWN_EXECUTABLE "/proc/self/exe"

char *program_own_path(const char *argv0)
{
    char *path = realpath(OWN_EXECUTABLE, NULL);
    if (!path)
        path = realpath(argv0, NULL);
    return path ? path : text_copy(argv0);
}

bool is_same_file(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool is_other_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 &&
           !is_same_file(path, OWN_EXECUTABLE);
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
