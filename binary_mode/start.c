/* afl-binary-rt.so, which -Q preloads into a plain program. It holds the same runtime as a program
 * that our compilers built. The fork server stops before main, and each run goes on from there in
 * a translation of the program's code: see translate.h. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#include "binary_mode/arena.h"
#include "binary_mode/choice.h"
#include "binary_mode/failure.h"
#include "binary_mode/gate.h"
#include "binary_mode/system_calls.h"
#include "binary_mode/translate.h"
#include "binary_mode/twins.h"
#include "llvm_mode/runtime/entry.h"

typedef int main_function(int argc, char **argv, char **variables);
typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini,
                           void *loaders_fini, void *stack_end);

__attribute__((visibility("default"))) start_function __libc_start_main;

static main_function *programs_main;

/* Not by getenv, which some programs replace with one that is not ready yet. */
static char *value_of_variable(const char *name_and_sign)
{
    size_t length = strlen(name_and_sign);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, name_and_sign, length) == 0)
            return *variable + length;
    return NULL;
}

static void leave_preload_list(void)
{
    char *list = value_of_variable("LD_PRELOAD=");
    size_t length = strlen(TRANSLATOR_LIBRARY);
    if (!list || strncmp(list, TRANSLATOR_LIBRARY, length) != 0)
        return;
    const char *others = list + length + (list[length] != '\0');
    memmove(list, others, strlen(others) + 1);
}

static int take_first_base(struct dl_phdr_info *file, size_t info_size, void *base)
{
    (void)info_size;
    *(uintptr_t *)base = file->dlpi_addr;
    return true;
}

static void set_up(void)
{
    uintptr_t programs_base = 0;
    dl_iterate_phdr(take_first_base, &programs_base);
    if (!arena_create())
        fail("this system gives it no memory to run code in");
    if (!arena_reaches((uintptr_t)gate_return))
        fail("the program has mapped too much memory before main");
    if (!emit_set_up(programs_base))
        fail("this system does not let it set the GS register");
    leave_preload_list();
    choice_set_up(value_of_variable(COVER_VARIABLE "="));
    twins_set_up();
    system_calls_set_up();
    gate_set_up();
    translate_set_up();
    modules_set_up();
}

static int serve_and_run_main(int argc, char **argv, char **variables)
{
    __afl_manual_init();

    /* So that no trace is empty. */
    const struct module *module = modules_find((uintptr_t)programs_main);
    if (module && module->is_covered)
        *counter_of_arrival(&module->counters, (uintptr_t)programs_main) = 1;
    enum version version = counters_gauges()->log_operands ? VERSION_LOGGING : VERSION_QUIET;
    return ((main_function *)translate((uintptr_t)programs_main, version))(argc, argv, variables);
}

/* Every program's entry code calls this, before the program's own constructors. */
int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                      void *loaders_fini, void *stack_end)
{
    int programs_errno = errno;
    start_function *real = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    programs_main = main;
    set_up();
    errno = programs_errno;
    return real(serve_and_run_main, argc, argv, init, fini, loaders_fini, stack_end);
}
