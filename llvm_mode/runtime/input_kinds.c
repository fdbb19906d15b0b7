#include "llvm_mode/runtime/input_kinds.h"

#include <stdlib.h>
#include <string.h>

#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/input_argv.h"
#include "llvm_mode/runtime/socket_calls.h"

bool input_kinds_install(void (*start)(uintptr_t stack_top))
{
    const char *name = getenv(INPUT_KIND_VARIABLE);
    if (!name || !*name || strcmp(name, input_kind_names[INPUT_FILE]) == 0)
        return false;

    /* Programs that this one starts have inputs of their own. */
    unsetenv(INPUT_KIND_VARIABLE);
    input_open(start);
    if (strcmp(name, input_kind_names[INPUT_SOCKET]) == 0)
        socket_calls_install();
    else if (strcmp(name, input_kind_names[INPUT_ARGV]) == 0)
        argv_install();
    else
        input_fail("'%s' is not file, socket or argv", name);
    return true;
}
