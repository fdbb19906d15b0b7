/* Everything that afl-fuzz is told by its command line and its environment, read once and checked.
 * docs/usage.md is the user's view. Strings point into argv, the environment or the struct itself;
 * NULL is not given.
 */
#ifndef MOBFUZZ_SETTINGS_SETTINGS_H
#define MOBFUZZ_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/options.h"
#include "executor/target_options.h"
#include "graph/aim_list.h"
#include "search/strategy.h"

/* AFL++'s limit for the name after -M or -S, which peers put into file names. */
#define INSTANCE_NAME_MAX 50

struct optional_number {
    uint64_t value;
    bool given;
};

/* -M or -S. */
struct instance {
    const char *name; /* NULL for a fuzzer that works alone */
    char name_storage[INSTANCE_NAME_MAX + 1];
    bool is_main;

    /* -M name:n/m. An entry's deterministic stages are ours if its trace hash modulo share_count is
     * share_index. Without n/m they are 0 and 1. */
    uint32_t share_index;
    uint32_t share_count;
};

enum deterministic_effort { DETERMINISTIC_BOUNDED, DETERMINISTIC_NONE, DETERMINISTIC_FULL };

/* When to stop by itself. 0 is never. */
struct stop_settings {
    uint64_t after_seconds;      /* -V */
    uint64_t after_runs;         /* -E */
    uint64_t after_idle_seconds; /* AFL_EXIT_ON_TIME: without a new queue entry */
    bool when_done;              /* AFL_EXIT_WHEN_DONE */
    bool after_one_entry;        /* AFL_BENCH_JUST_ONE */
    bool after_crash;            /* AFL_BENCH_UNTIL_CRASH */
    bool on_bad_seed;            /* AFL_EXIT_ON_SEED_ISSUES: one that crashes or hangs is fatal */
};

struct sync_settings {
    uint32_t jobs; /* -j; 0 if not given */
    struct instance instance;
    struct path_list foreign_folders; /* -F */
    uint32_t period_minutes;          /* AFL_SYNC_TIME; 0 is the default */
    bool first;                       /* AFL_IMPORT_FIRST */
    bool last;                        /* AFL_FINAL_SYNC */
};

/* Beside our own operators by default, but instead of them on libFuzzer's command line. */
enum harness_mutator_use {
    HARNESS_MUTATOR_AUTO,
    HARNESS_MUTATOR_MIXED,
    HARNESS_MUTATOR_ONLY,
    HARNESS_MUTATOR_OFF
};

struct mutation_settings {
    enum deterministic_effort deterministic;  /* -d, -z, -D; none under -S unless -D */
    struct path_list dictionaries;            /* -x, with any @level still attached */
    uint32_t min_bytes;                       /* -g; at least 1 */
    uint32_t max_bytes;                       /* -G; at most INPUT_MAX_BYTES, the default */
    bool no_arithmetic;                       /* AFL_NO_ARITH */
    bool no_trim;                             /* AFL_DISABLE_TRIM */
    bool no_auto_dictionary;                  /* AFL_NO_AUTODICT */
    const char *post_library;                 /* AFL_POST_LIBRARY */
    const char *custom_libraries;             /* AFL_CUSTOM_MUTATOR_LIBRARY */
    bool custom_only;                         /* AFL_CUSTOM_MUTATOR_ONLY */
    enum harness_mutator_use harness_mutator; /* --harness-mutator */
    bool only_ascii;                          /* libFuzzer's -only_ascii */
};

/* Texts, since a wrong one must cost only the metrics. */
struct statsd_settings {
    bool is_on;
    const char *host;
    const char *port;
    const char *tags;
};

struct host_settings {
    struct optional_number core; /* -b */
    bool no_affinity;            /* AFL_NO_AFFINITY */
    bool skip_governor;          /* AFL_SKIP_CPUFREQ */
    bool skip_core_pattern;      /* AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES */
};

struct settings {
    char *const *argv;         /* our own; ends in NULL */
    const char *input;         /* -i; "-" resumes in place */
    const char *output;        /* -o */
    const char *bitmap_path;   /* -B */
    const char *crash_command; /* -I: for the shell, after each saved crash */
    const char *summary_path;  /* --summary */
    const char *banner;        /* -T, else the instance's name, else the program's */

    struct optional_number seed;       /* -s */
    struct target_config target;       /* complete but for fallback_folder */
    struct timeout_option timeout;     /* -t; if given, ms is not 0 */
    struct path_list sanitizer_builds; /* -w */
    uint32_t hang_timeout_ms;          /* AFL_HANG_TMOUT; 0 is the default */
    uint32_t seed_timeout_ms; /* without -t, and the most that is chosen; 0 is the default */

    bool auto_resume;         /* AFL_AUTORESUME */
    bool aflpp_layout;        /* --aflpp-layout */
    bool crash_exploration;   /* -C */
    bool fail_on_crash;       /* --fail-on-crash */
    bool fast_calibration;    /* AFL_FAST_CAL, AFL_NO_STARTUP_CALIBRATION */
    bool shuffle_seeds;       /* AFL_SHUFFLE_QUEUE */
    bool skip_crashing_seeds; /* AFL_SKIP_CRASHES, AFL_IGNORE_SEED_PROBLEMS */
    bool no_screen;           /* AFL_NO_UI, or the target's output is shown */

    /* --policy, with all that other options change in it. Its bandit has no objectives yet. */
    struct strategy strategy;
    const char *objectives; /* --objectives, which only the program can tell right from wrong */
    struct aim_list aims;

    struct mutation_settings mutation;
    struct sync_settings sync;
    struct stop_settings stop;
    struct statsd_settings statsd;
    struct host_settings host;
};

#endif
