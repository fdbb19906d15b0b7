/* Spares a run the kernel's work for what nearly every program does: reading its input, and
 * printing what nobody reads.
 *
 * The input file is real, but opening, reading and seeking in it are only noted. Text for /dev/null
 * is dropped, and text for stderr's log waits for a crash. Before any call that could tell the
 * difference, all that is *settled*: made real, so that the kernel is as it would have been. */
#ifndef MOBFUZZ_RUNTIME_RESET_SHORTCUTS_H
#define MOBFUZZ_RUNTIME_RESET_SHORTCUTS_H

#include <stdbool.h>
#include <sys/stat.h>

#include "llvm_mode/runtime/reset_calls.h"

struct shortcuts {
    struct changes *changes;
    const struct input_file *file;
    struct held_stderr *held;

    /* False if the input is read by calls that no hook sees. There is then never
     * anything to settle. */
    bool defers;
    bool stdin_is_input, stdout_is_null, stderr_is_log;

    /* Of the current run. */
    bool has_settled; /* from then on the kernel serves the input */
    const uint8_t *input;
    long input_size;
    struct stat status; /* st_ino is 0 until the run asks */
    int fd;             /* by which the run reads the input; -1 if it has none */
    int open_flags;
    long offset;
};

void shortcuts_begin(struct shortcuts *shortcuts, const struct session *session,
                     struct changes *changes, const struct input_file *file);

/* The input must be in its file, and stay in memory during the run. */
void shortcuts_begin_run(struct shortcuts *shortcuts, const uint8_t *input, size_t size);

/* Gives the call its result, or else settles what it could see and returns false. */
bool shortcuts_serve(struct shortcuts *shortcuts, struct call *call);

/* Settles, unless the call has nothing to do with files. */
void shortcuts_yield_to(struct shortcuts *shortcuts, const struct call *call);
void shortcuts_settle(struct shortcuts *shortcuts);

#endif
