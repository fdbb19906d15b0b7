/* What becomes of a system call that the filter trapped, and how a run's calls are undone. */
#ifndef MOBFUZZ_RUNTIME_RESET_CALLS_H
#define MOBFUZZ_RUNTIME_RESET_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#include "llvm_mode/runtime/descriptors.h"
#include "llvm_mode/runtime/reset_call.h"
#include "llvm_mode/runtime/reset_mappings.h"
#include "llvm_mode/runtime/reset_settings.h"
#include "llvm_mode/runtime/reset_signals.h"
#include "llvm_mode/runtime/reset_threads.h"
#include "llvm_mode/runtime/reset_timers.h"
#include "llvm_mode/runtime/session.h"

/* All that the current run has changed, but for memory. */
struct changes {
    struct threads threads;
    struct descriptors descriptors;
    struct signals signals;
    struct mappings mappings;
    struct settings settings;
    struct timers timers;

    bool spares_descriptors; /* it is known to have made and changed none, and moved no offset */

    /* Files outlast a run under fork too, so they are not undone. But the input may be one. */
    bool has_changed_files;

    /* A name made from the process id must be free in the next run, which needs another id then. */
    long process_id;
    long names_with_our_id; /* made, less removed */
};

/* Gives the call its result, or returns false without making it if it could not be undone. */
bool calls_serve(struct changes *changes, struct call *call, const struct progress *progress);

/* True for the common calls that the filter traps, and that calls_serve needs no context for. */
bool calls_is_quick(const struct call *call);

/* False if the worker is no longer fit for another run. */
bool calls_undo(struct changes *changes);

/* Makes real all that was only pretended, for a run that will go on from the context by itself. */
void calls_release(struct changes *changes, const ucontext_t *context);

#endif
