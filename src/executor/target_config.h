/* How to start the program under test. Every command fills one from its options. All zero, but
 * for argv, gives the defaults. The strings must outlive the executor. */
#ifndef MOBFUZZ_EXECUTOR_TARGET_CONFIG_H
#define MOBFUZZ_EXECUTOR_TARGET_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "executor/kinds.h"
#include "protocol/input_kind.h"

/* AFL's least -m and -t. No program starts in less memory, and a shorter timeout measures the
 * scheduler. */
#define MEMORY_LIMIT_MIN_MIB  5
#define TIMEOUT_OPTION_MIN_MS 5

/* A day. The bound leaves room to multiply a timeout in 32 bits. */
#define TIMEOUT_OPTION_MAX_MS 86400000

enum translator { TRANSLATOR_AUTO, TRANSLATOR_BUILT_IN, TRANSLATOR_QEMU };
extern const char *const translator_names[]; /* ends in NULL */

struct target_config {
    char *const *argv; /* ends in NULL; @@ is still in place */
    enum executor_kind executor;
    const struct backend *backend; /* one that brings its own program; NULL chooses by executor */

    enum input_kind input_kind;
    const char *socket;        /* --socket */
    const char *writable;      /* --writable */
    const char *report_folder; /* where a tool has the program write, even under --input argv */

    /* Where the input goes. By default it is a file in memory, named .cur_input. */
    const char *input_path;      /* -f: this very file */
    const char *input_folder;    /* AFL_TMPDIR: this folder instead of memory */
    const char *fallback_folder; /* for when memory will not do; default $TMPDIR or /tmp */
    const char *input_extension; /* -e, without the dot */

    /* For afl-showmap's single run: the inputs of a batch are ignored, the target inherits our
     * standard input, and @@ stands for input_path, which is left untouched. Implies exec. */
    bool input_is_external;

    uint64_t memory_limit_bytes;   /* -m; 0 is none */
    uint64_t resident_limit_bytes; /* --resident-limit; 0 is the default, UINT64_MAX none */
    uint64_t stack_limit_bytes;    /* 0 leaves it as ours */
    uint32_t start_timeout_ms;     /* AFL_FORKSRV_INIT_TMOUT */
    uint32_t map_bytes;            /* AFL_MAP_SIZE: the map of a binary that announces no size */
    int kill_signal;               /* AFL_KILL_SIGNAL: sent at a timeout, ahead of SIGKILL */
    const char *preload;           /* AFL_PRELOAD */
    const char *environment;       /* AFL_TARGET_ENV: NAME=value words, with shell quotes */

    enum translator translator; /* for -Q */
    const char *cover;          /* --cover */
    bool guards_heap;           /* --guard-heap */
    bool wants_qasan;           /* AFL_USE_QASAN: the same, but only under -Q */

    bool has_crash_exit_code; /* AFL_CRASH_EXITCODE */
    int crash_exit_code;

    bool uninstrumented;    /* -n: expect no coverage. Implies exec, unless dumb_fork_server */
    bool dumb_fork_server;  /* AFL_DUMB_FORKSRV */
    bool no_fork_server;    /* AFL_NO_FORKSRV: implies exec */
    bool qemu;              /* -Q */
    bool skip_binary_check; /* AFL_SKIP_BIN_CHECK: allow scripts, and files with no signature */
    bool force_persistent;  /* AFL_PERSISTENT */
    bool force_deferred;    /* AFL_DEFER_FORKSRV */
    bool show_output;       /* AFL_DEBUG_CHILD: the target writes to our stdout and stderr */
    bool discards_stderr;   /* nobody will read a crash's stderr_tail */

    /* It is a harness on libFuzzer's command line, which prints each fault for the user and exits
     * with a status other than 0. So the sanitizers' options stay the user's, and no further input
     * runs before the caller has seen the fault. */
    bool reports_faults;
    bool omits_symbols; /* from those reports, which then take far less time */

    bool allow_core_dumps;
    bool may_be_plain; /* a program that shows no instrumentation is run under exec */
    bool counts_heap;  /* for the heap objective */
};

static inline bool target_guards_heap(const struct target_config *config)
{
    return config->guards_heap || (config->qemu && config->wants_qasan);
}

#endif
