/* Settings of AFL and AFL++ that MobFuzz lacks. One that only tunes the search gets a notice, one
 * that changes what is run or kept gets a warning, and a back end is refused. */
#include "base/memory.h"
#include "settings/tables.h"

#define COMPARISONS "every MobFuzz build gives comparison feedback by itself"
#define SCHEDULE    "MobFuzz chooses entries and their energy by --policy"
#define MUTATIONS   "MobFuzz has one set of mutations, for every kind of input"
#define TUNING      "it tunes a part of AFL that MobFuzz does not have"
#define LENIENT     "MobFuzz goes on in that case anyway"
#define DISPLAY     "the status screen has no such setting"
#define REBUILD     "build the program with afl-clang-fast, or use -Q or -n"

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'c', .arg = "program", .notice = COMPARISONS },
    { .flag = 'l', .arg = "level", .notice = COMPARISONS },
    { .flag = 'p', .arg = "schedule", .notice = SCHEDULE },
    { .flag = 'P', .arg = "strategy", .notice = SCHEDULE },
    { .flag = 'Z', .notice = SCHEDULE },
    { .flag = 'a', .arg = "type", .notice = MUTATIONS },
    { .flag = 'L', .arg = "minutes", .notice = MUTATIONS },
    { .flag = 'R', .notice = MUTATIONS },
    { .flag = 'u', .notice = "splicing is always on" },
    { .flag = 'N', .notice = "the input file is replaced only when the program makes that necessary" },

    { .flag = 'A', .refusal = REBUILD " (there is no CoreSight mode)" },
    { .flag = 'O', .refusal = REBUILD " (there is no Frida mode)" },
    { .flag = 'U', .refusal = REBUILD " (there is no Unicorn mode)" },
    { .flag = 'W', .refusal = REBUILD " (there is no Wine mode)" },
    { .flag = 'X', .refusal = REBUILD " (there is no Nyx mode)" },
    { .flag = 'Y', .refusal = REBUILD " (there is no Nyx mode)" },

    { .env = "AFL_CMPLOG_ONLY_NEW", .notice = COMPARISONS },
    { .env = "AFL_CYCLE_SCHEDULES", .notice = SCHEDULE },
    { .env = "AFL_DISABLE_REDUNDANT", .notice = SCHEDULE },
    { .env = "AFL_EXPAND_HAVOC_NOW", .notice = MUTATIONS },
    { .env = "AFL_CAL_FAST", .notice = "AFL_FAST_CAL is the name that works" },
    { .env = "AFL_DEBUG", .notice = "AFL_DEBUG_CHILD shows the program's output" },
    { .env = "AFL_FORK_SERVER_KILL_SIGNAL", .notice = TUNING },
    { .env = "AFL_FUZZER_STATS_UPDATE_INTERVAL", .notice = "fuzzer_stats is always kept fresh" },
    { .env = "AFL_MAX_DET_EXTRAS", .notice = TUNING },
    { .env = "AFL_NO_FASTRESUME", .notice = TUNING },
    { .env = "AFL_NO_SNAPSHOT", .notice = TUNING },
    { .env = "AFL_NO_WARN_INSTABILITY", .notice = TUNING },
    { .env = "AFL_OLD_FORKSERVER", .notice = "both of AFL++'s fork servers are understood" },
    { .env = "AFL_TESTCACHE_ENTRIES", .notice = TUNING },
    { .env = "AFL_TESTCACHE_SIZE", .notice = TUNING },
    { .env = "AFL_IGNORE_PROBLEMS", .notice = LENIENT },
    { .env = "AFL_IGNORE_PROBLEMS_COVERAGE", .notice = LENIENT },
    { .env = "AFL_TRY_AFFINITY", .notice = LENIENT },
    { .env = "AFL_FORCE_UI", .notice = DISPLAY },
    { .env = "AFL_NO_CPU_RED", .notice = DISPLAY },
    { .env = "AFL_PIZZA_MODE", .notice = DISPLAY },
    { .env = "AFL_NO_COLOR", .notice = "NO_COLOR turns colours off" },
    { .env = "AFL_NO_COLOUR", .notice = "NO_COLOR turns colours off" },

    { .env = "AFL_PYTHON_MODULE", .arg = "module",
      .warning = "Python mutators are not supported, only AFL_CUSTOM_MUTATOR_LIBRARY" },
    { .env = "AFL_PYTHON_ONLY", .warning = "Python mutators are not supported" },
    { .env = "AFL_CUSTOM_MUTATOR_LATE_SEND", .warning = "the program gets its input as usual" },
    { .env = "AFL_POST_PROCESS_KEEP_ORIGINAL",
      .warning = "inputs are always saved as they were before a mutator library's post-processing" },
    { .env = "AFL_CRASHING_SEEDS_AS_NEW_CRASH", .notice = "seeds that crash are always saved" },
    { .env = "AFL_IGNORE_TIMEOUTS", .warning = "hangs are still confirmed and saved" },
    { .env = "AFL_KEEP_TIMEOUTS", .warning = "inputs that time out never join the queue" },
    { .env = "AFL_NO_CRASH_README", .warning = "crashes/README.txt is still written" },
    { .env = "AFL_NO_SYNC", .warning = "instances that share an output folder still import" },
    { .env = "AFL_PERSISTENT_RECORD", .warning = "the inputs before a crash are not recorded" },
    { .env = "AFL_SHA1_FILENAMES", .warning = "entries keep their id: names" },
    { .env = "AFL_DISABLE_LLVM_INSTRUMENTATION", .warning = "programs that MobFuzz built still count" },
};
/* clang-format on */

struct option_table foreign_options(void)
{
    return (struct option_table){ .rows = rows, .count = COUNT_OF(rows) };
}
