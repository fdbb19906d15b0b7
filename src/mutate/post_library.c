#include "mutate/post_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "mutate/shared_library.h"

bool post_library_open(struct post_library *library, const char *path, struct error *err)
{
    *library = (struct post_library){ .handle = shared_library_open(path, "afl_postprocess", err) };
    if (!library->handle)
        return false;
    library->postprocess = dlsym(library->handle, "afl_postprocess");
    library->copy = memory_alloc(INPUT_MAX_BYTES, 1);

    static const uint8_t sample[] = "sample";
    const uint8_t *bytes = sample;
    size_t size = sizeof sample;
    post_library_apply(library, &bytes, &size);
    return true;
}

void post_library_close(struct post_library *library)
{
    if (library->handle)
        dlclose(library->handle);
    free(library->copy);
    *library = (struct post_library){ 0 };
}

bool post_library_apply(struct post_library *library, const uint8_t **bytes, size_t *size)
{
    if (!library->handle)
        return true;
    unsigned length = (unsigned)MIN(*size, INPUT_MAX_BYTES);
    memmove(library->copy, *bytes, length);
    const uint8_t *mended = library->postprocess(library->copy, &length);
    if (!mended || length == 0)
        return false;
    *bytes = mended;
    *size = MIN(length, INPUT_MAX_BYTES);
    return true;
}
