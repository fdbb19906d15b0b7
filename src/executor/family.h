/* A target's processes, with all their descendants. A member is known by its session or, if it has
 * left that, by a variable that it has inherited. One that drops both is out of sight.
 * Each search reads /proc, so none follows every run. */
#ifndef MOBFUZZ_EXECUTOR_FAMILY_H
#define MOBFUZZ_EXECUTOR_FAMILY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct family {
    char mark[48];          /* NAME=value, for the target's environment; no other family has it */
    pid_t session;          /* 0 while no process has been started */
    uint64_t founded_ticks; /* no member is older. Times are in /proc's ticks since boot. */
    uint64_t settled_ticks; /* members from before this are part of the program's start-up */
};

void family_found(struct family *family);

/* Says that the program has finished starting, so that the helpers it has by now are no strays. */
void family_settle(struct family *family);

struct census {
    size_t newcomers; /* members from after start-up, ended or not */
    size_t strays;    /* those of them whose parent has gone */
};

/* Kills the strays. Call it between runs. */
struct census family_kill_strays(const struct family *family);

/* Returns when no member is alive. Leaves our own child to be waited for. */
void family_kill_all(const struct family *family);

#endif
