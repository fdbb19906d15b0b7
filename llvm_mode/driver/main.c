/* afl-clang-fast, afl-clang, afl-gcc and their C++ twins: one program that adds instrumentation to
 * a compiler's command line and then becomes that compiler. */
#include <unistd.h>

#include "base/error.h"
#include "llvm_mode/driver/command.h"

int main(int argc, char **argv)
{
    struct arguments all = { 0 };
    struct arguments flags = { 0 };
    struct arguments command = { 0 };
    struct compiler_settings settings;
    struct toolchain toolchain = { 0 };
    struct error err;
    for (int i = 1; i < argc; i++)
        arguments_add_expanded(&all, argv[i]);
    struct request request = request_from_command_line(&all);
    if (!compiler_settings_read(&settings, &flags, &err) ||
        !toolchain_find_compiler(&toolchain, argv[0], &settings, &err) ||
        !toolchain_find_helpers(&toolchain, argv[0], &settings, &err))
        return error_report(&err);
    arguments_add(&command, toolchain.compiler);
    if (request.links || request.reads_source)
        command_compose(&command, &request, &settings, &toolchain);
    else
        arguments_add_all(&command, (const char *const *)all.items, all.count);
    execv(command.items[0], command.items);
    error_from_errno(&err, "Cannot run the real compiler", "run %s", command.items[0]);
    return error_report(&err);
}
