/* Decides whether a crash or a timeout is real and new, and saves those that are.
 *
 * A new crash is run again in a fresh process, unless it had one. If it does not repeat there, it
 * is saved apart as unconfirmed. A timeout is run again at the hang limit if its trace is new or it
 * was setting a record. These reruns count neither as runs nor on the virtual clock, since
 * which of them are needed depends on the executor and on the machine's load. */
#ifndef MOBFUZZ_CAMPAIGN_FAULTS_H
#define MOBFUZZ_CAMPAIGN_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "corpus/findings.h"
#include "executor/executor.h"
#include "feedback/fault_history.h"
#include "feedback/feedback.h"
#include "feedback/overflows.h"

/* The caller sets the first block, and zeroes the rest. */
struct faults {
    struct executor *executor;
    struct findings *findings;
    const struct feedback *feedback;
    uint32_t timeout_ms; /* the campaign's, which fits a fresh process */
    uint32_t hang_timeout_ms;
    const char *crash_command; /* -I; may be NULL */
    bool retry_timeouts;       /* give every timeout a second chance, so that load changes less */
    uint64_t started_ns;       /* by the real clock */
    struct time_share reruns;
    struct overflows overflows;

    bool has_crash; /* one has been saved, or an earlier run's still crashes */
    bool has_told_of_memory;
    unsigned sequences;               /* that reproducer.h has looked for */
    struct fault_history merely_slow; /* timeouts that ended within the hang limit */
    struct batch rerun;
};

void faults_free(struct faults *faults);

/* Saves the run if it is a new hang. If instead a rerun crashes, ends in time after all, or was
 * slow for setting a record, that result replaces the run's in its batch, to be evaluated like any
 * other. */
bool faults_examine_timeout(struct faults *faults, struct run *run, struct batch *batch,
                            const struct origin *origin, struct error *err);

/* Saves the run if it is a new crash. */
bool faults_examine_crash(struct faults *faults, const struct run *run, const struct origin *origin,
                          struct error *err);

/* Runs the crashes and hangs of earlier runs, so that the same ones are not saved again. */
bool faults_recall(struct faults *faults, struct error *err);

#endif
