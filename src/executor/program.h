/* The file that a target's command line names, and what its contents say about it. */
#ifndef MOBFUZZ_EXECUTOR_PROGRAM_H
#define MOBFUZZ_EXECUTOR_PROGRAM_H

#include <stdbool.h>

#include "base/error.h"
#include "executor/leak_checks.h"
#include "executor/target_config.h"

#define GUARD_LIBRARY "libdislocator.so"

struct program {
    char *path;

    /* Under -Q, one of these is set, unless the program may be plain. */
    char *qemu_path;
    char *translator_path;

    char *guard_path; /* of the guarding allocator, or NULL */

    /* Signatures in the file. A wrapper script, or a plain program with instrumented libraries,
     * has none and may still work, so a missing one only explains a failure. */
    bool is_instrumented;
    bool is_persistent;
    bool is_deferred;
    bool has_sanitizer;
    bool starts_by_libc;
    bool knows_channel;        /* some version of our runtime is in it */
    bool has_sized_map;        /* by AFL++, whose map can have any size */
    bool may_take_input_kinds; /* its runtime has them, or it is a script */

    struct leak_checks leaks;
    bool has_unchecked_loop; /* leaks are wanted, and its persistent loop does not look for them */

    uint64_t file_hash;
};

/* Searches PATH if the name has no slash. */
bool program_inspect(struct program *program, const struct target_config *config,
                     struct error *err);
void program_free(struct program *program);

/* Marks the exit statuses by which the program's sanitizers report a finding. */
void program_mark_crash_statuses(const struct program *program, bool is_crash[256]);

#endif
