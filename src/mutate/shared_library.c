#include "mutate/shared_library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"

#define CANNOT_LOAD "Cannot load a library"

void *shared_library_open(const char *path, const char *required_function, struct error *err)
{
    char *name = path_exists(path) ? path_absolute(path) : text_copy(path);
    void *handle = dlopen(name, RTLD_NOW);
    free(name);
    if (!handle) {
        error_set(err, CANNOT_LOAD, "%s", dlerror());
        error_remedy(err, "check the path, and build the library with a plain compiler and "
                          "-shared -fPIC");
        return NULL;
    }
    if (!dlsym(handle, required_function)) {
        error_set(err, CANNOT_LOAD, "%s has no function %s", path, required_function);
        error_remedy(err, "define it, and in C++ declare it extern \"C\"");
        dlclose(handle);
        return NULL;
    }
    return handle;
}
