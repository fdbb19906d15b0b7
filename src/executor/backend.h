/* What the ways of running a target have in common. */
#ifndef MOBFUZZ_EXECUTOR_BACKEND_H
#define MOBFUZZ_EXECUTOR_BACKEND_H

/* How a back end's attempt to start or to run went. */
enum attempt {
    ATTEMPT_DONE,        /* or cut short by a stop signal */
    ATTEMPT_SERVER_LOST, /* it died or fell silent; another may do better */
    ATTEMPT_FAILED,      /* for good, and the error says why */
};

#endif
