/* Runs one input at a time, in a fresh process, and tells how it failed. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_LAB_H
#define MOBFUZZ_TOOLS_TRIAGE_LAB_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/running/replay.h"
#include "tools/triage/evidence.h"
#include "tools/triage/setup.h"

/* What all the builds share. */
struct lab {
    const struct setup *setup;
    struct evidence evidence;
    char *folder;
    char *preload;
};

/* Close it in any case. */
bool lab_open(struct lab *lab, const struct setup *setup, struct error *err);
void lab_close(struct lab *lab);

/* One build, ready to run. The caller sets the first four and leaves the rest zero. */
struct bench {
    struct lab *lab;
    size_t build;         /* a place in the setup's list */
    uint64_t stack_bytes; /* 0 is the usual */
    bool unwinds_fully;   /* from the start */

    char *environment;
    struct replay replay;
    uint64_t last_duration_ns;
};

/* Stop it in any case. */
bool bench_start(struct bench *bench, struct error *err);
void bench_stop(struct bench *bench);

/* A sanitizer follows frame pointers at each malloc and free, and optimised code has none. From
 * now on it takes the whole stack there, which is many times slower. */
bool bench_unwind_fully(struct bench *bench, struct error *err);

/* Fills in what the run shows, to be freed. A timeout of 0 is none. */
bool bench_run(struct bench *bench, const uint8_t *input, size_t size, uint32_t timeout_ms,
               struct crashes *crashes, struct error *err);

#endif
