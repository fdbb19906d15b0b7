#include "binary_mode/twins.h"

#include <dlfcn.h>
#include <stddef.h>

#include "base/memory.h"

static const struct {
    const char *name;
    enum twin twin;
} functions[] = {
    { "memcmp", MEMCMP },
    { "bcmp", MEMCMP },
    { "__memcmpeq", MEMCMP },
    { "CRYPTO_memcmp", MEMCMP },
    { "strcmp", STRCMP },
    { "strncmp", STRNCMP },
    { "strcasecmp", STRCASECMP },
    { "strncasecmp", STRNCASECMP },
    { "strstr", STRSTR },
    { "strcasestr", STRCASESTR },
    { "memmem", MEMMEM },
    /* std::string::compare(const char *) */
    { "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc", COMPARE },
};
static uintptr_t addresses[COUNT_OF(functions)];

void twins_set_up(void)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        addresses[i] = (uintptr_t)dlsym(RTLD_NEXT, functions[i].name);
    dlerror(); /* or the program would be told of the names that are missing */
}

enum twin twin_of(uintptr_t function)
{
    for (size_t i = 0; function && i < COUNT_OF(functions); i++)
        if (addresses[i] == function)
            return functions[i].twin;
    return NO_TWIN;
}
