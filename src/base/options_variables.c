/* Tells a mistyped variable from one that is meant for another of our commands. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/options_spelling.h"
#include "base/text.h"

/* A shell in which people fuzz usually has these exported too. */
/* clang-format off */
static const char *const variables_of_other_commands[] = {
    /* The compilers, and AFL's own Makefiles. */
    "AFL_AS", "AFL_CC", "AFL_CC_COMPILER", "AFL_CMPLOG", "AFL_CXX", "AFL_DONT_OPTIMIZE", "AFL_GCJ",
    "AFL_HARDEN", "AFL_INST_RATIO", "AFL_KEEP_ASSEMBLY", "AFL_NOOPT", "AFL_NO_BUILTIN",
    "AFL_NO_X86", "AFL_PATH", "AFL_QUIET", "AFL_TRACE_PC", "AFL_USE_ASAN", "AFL_USE_CFISAN",
    "AFL_USE_LSAN", "AFL_USE_MSAN", "AFL_USE_TSAN", "AFL_USE_UBSAN", "MOBFUZZ_ALL_BLOCKS",
    "MOBFUZZ_COUNTERS", "MOBFUZZ_LIBFUZZER",

    /* The tools. */
    "AFL_ALLOW_TMP", "AFL_ANALYZE_HEX", "AFL_CMIN_ALLOW_ANY", "AFL_CMIN_CRASHES_ONLY",
    "AFL_KEEP_TRACES", "AFL_TMIN_EXACT", "MOBFUZZ_KEEP_RECORDS",

    /* The target's side: our libraries and harness driver, AFL++'s runtime, and QEMU. */
    "AFL_ALIGNED_ALLOC", "AFL_DISABLE_LLVM_INSTRUMENTATION", "AFL_DRIVER_CLOSE_FD_MASK",
    "AFL_DRIVER_DONT_DEFER", "AFL_DRIVER_STDERR_DUPLICATE_FILENAME", "AFL_ENTRYPOINT",
    "AFL_INST_LIBS", "AFL_LD_HARD_FAIL", "AFL_LD_LIMIT_MB", "AFL_LD_NO_CALLOC_OVER",
    "AFL_LD_VERBOSE", "AFL_OLD_FORKSERVER", "AFL_TOKEN_FILE", "AFL_USE_QASAN",
    "MOBFUZZ_ENGINE",
};
/* clang-format on */

/* Each belongs to the command with that variable_prefix, if there is one. */
static const struct {
    const char *prefix;
    const char *owner;
} families[] = { { "AFL_LLVM_", "AFL_LLVM_" },
                 { "AFL_GCC_", "AFL_LLVM_" },
                 { "AFL_QEMU_", "AFL_QEMU_" } };

static bool reads_variable(const struct command_spec *command, const char *name)
{
    for (size_t t = 0; t < command->table_count; t++) {
        for (size_t r = 0; r < command->tables[t].count; r++) {
            const char *variable = command->tables[t].rows[r].env;
            if (variable && strcmp(variable, name) == 0)
                return true;
        }
    }
    return false;
}

/* True if no other command can be meant. */
static bool claims_variable(const struct command_spec *command, const char *name)
{
    const char *prefix = command->variable_prefix;
    for (size_t i = 0; prefix && i < COUNT_OF(families); i++)
        if (starts_with(name, families[i].prefix))
            return strcmp(prefix, families[i].owner) == 0;
    return prefix && starts_with(name, prefix);
}

static struct spelling closest_variable(const struct command_spec *command, const char *name)
{
    struct spelling spelling = spelling_start(name);
    for (size_t t = 0; t < command->table_count; t++)
        for (size_t r = 0; r < command->tables[t].count; r++)
            spelling_consider(&spelling, command->tables[t].rows[r].env);
    for (size_t i = 0; i < COUNT_OF(variables_of_other_commands); i++)
        spelling_consider(&spelling, variables_of_other_commands[i]);
    return spelling;
}

static void check_variable(const struct command_spec *command, const char *name)
{
    struct spelling closest = closest_variable(command, name);
    if (closest.best && strcmp(closest.best, name) == 0)
        return;

    /* AFL_ROUND and MOBFUZZ_NO_UI have only the wrong one of our two prefixes. */
    char swapped_name[SPELLING_MAX_LENGTH];
    snprintf(swapped_name, sizeof swapped_name, "%s%s",
             starts_with(name, "AFL_") ? "MOBFUZZ" : "AFL", name + strcspn(name, "_"));
    struct spelling swapped = closest_variable(command, swapped_name);
    if (swapped.best && (!closest.best || swapped.distance < closest.distance))
        closest = swapped;

    if (!claims_variable(command, name) && !(closest.best && reads_variable(command, closest.best)))
        return;
    if (closest.best)
        log_warning("%s is unknown and has no effect. Did you mean %s?", name, closest.best);
    else
        log_warning("%s is unknown and has no effect.", name);
}

void options_warn_of_unknown_variables(const struct command_spec *command)
{
    if (getenv("AFL_IGNORE_UNKNOWN_ENVS"))
        return;
    for (char **variables = environ; variables && *variables; variables++) {
        char name[SPELLING_MAX_LENGTH];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*variables, "="), *variables);
        if (starts_with(name, "AFL_") || starts_with(name, "MOBFUZZ_"))
            check_variable(command, name);
    }
}
