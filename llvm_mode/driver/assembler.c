/* afl-as, for scripts that set AS. The compilers do all the instrumenting, so this only runs the
 * real assembler. */
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "llvm_mode/driver/programs.h"

int main(int argc, char **argv)
{
    (void)argc;
    const char *chosen = getenv("AFL_AS");
    const char *name = chosen && *chosen ? chosen : "as";
    char *path = program_find(name);

    struct error err;
    if (path) {
        argv[0] = path;
        execv(path, argv);
        error_from_errno(&err, "Cannot run the assembler", "run %s", path);
    } else {
        error_set(&err, "Cannot run the assembler", "found no program named '%s'", name);
        error_remedy(&err, "install binutils, or set AFL_AS to the real assembler");
    }
    free(path);
    return error_report(&err);
}
