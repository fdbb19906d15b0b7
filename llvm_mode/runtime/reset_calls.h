/* What becomes of a system call that the filter trapped, and how a run's calls are undone. */
#ifndef MOBFUZZ_RUNTIME_RESET_CALLS_H
#define MOBFUZZ_RUNTIME_RESET_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#include "llvm_mode/runtime/descriptors.h"
#include "llvm_mode/runtime/reset_call.h"
#include "llvm_mode/runtime/reset_mappings.h"
#include "llvm_mode/runtime/reset_signals.h"

/* All that the current run has changed, but for memory. */
struct changes {
    struct descriptors descriptors;
    struct signals signals;
    struct mappings mappings;

    /* Files outlast a run under fork too, so they are not undone. But the input may be one. */
    bool has_changed_files;

    /* A name made from the process id must be free in the next run, which needs another id then. */
    long process_id;
    long names_with_our_id; /* made, less removed */

    /* The processor time of earlier runs; 0 until this run asks for its own. */
    uint64_t earlier_cpu_ns;
};

/* Gives the call its result, or returns false without making it if it could not be undone.
 * started_ns is when the run began. */
bool calls_serve(struct changes *changes, struct call *call, uint64_t started_ns);

/* False if the worker is no longer fit for another run. */
bool calls_undo(struct changes *changes);

/* Makes real all that was only pretended, for a run that will go on from the context by itself. */
void calls_release(struct changes *changes, ucontext_t *context);

#endif
