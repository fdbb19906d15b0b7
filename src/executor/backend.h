/* A way of running the target. To add one, define its struct and give it a row in kinds.h. */
#ifndef MOBFUZZ_EXECUTOR_BACKEND_H
#define MOBFUZZ_EXECUTOR_BACKEND_H

#include "executor/target.h"

/* How an attempt to start or to run went. */
enum attempt {
    ATTEMPT_DONE,        /* or cut short by a stop signal */
    ATTEMPT_DECLINED,    /* the back end does not suit the target, so the next is asked */
    ATTEMPT_SERVER_LOST, /* it died or fell silent; another may do better */
    ATTEMPT_FAILED,      /* for good, and the error says why */
};

struct backend {
    /* The target is open, unless its config names this back end. Then it has only that config. */
    enum attempt (*start)(struct target *target, struct error *err);

    /* Runs inputs from batch->done on, perhaps none, and starts no second one after slice_end_ns.
     * It may hand the target over by changing status.kind. False is for good. */
    bool (*run_some)(struct target *target, struct batch *batch, uint64_t slice_end_ns,
                     struct error *err);

    /* Ends the processes that it keeps between runs, until the next run. NULL if it keeps none. */
    void (*stop)(struct target *target);
};

/* For a start whose refusal the user should hear of. The first reason is the one that is told. */
static inline enum attempt backend_decline(struct target *target, const char *reason)
{
    if (!*target->status.reason)
        target->status.reason = reason;
    return ATTEMPT_DECLINED;
}

#endif
