/* Runs one input at a time, in a fresh process, and tells how it crashed. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_LAB_H
#define MOBFUZZ_TOOLS_TRIAGE_LAB_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/running/replay.h"
#include "tools/triage/setup.h"
#include "tools/triage/symbols.h"

/* What all the builds share. */
struct lab {
    const struct setup *setup;
    uint32_t timeout_ms;
    struct symbols symbols;
    char *folder;
    char *reports; /* within it */
    char *preload;
    char *environment;
};

/* Sets MOBFUZZ_CRASH_REPORT in this process. Close it in any case. */
bool lab_open(struct lab *lab, const struct setup *setup, uint32_t timeout_ms, struct error *err);
void lab_close(struct lab *lab);

/* One build, ready to run. */
struct bench {
    struct lab *lab;

    struct replay replay;
    uint64_t last_duration_ns;
    bool last_timed_out;
};

/* The build is a place in the setup's list. A stack of 0 is the usual. Stop it in any case. */
bool bench_start(struct bench *bench, struct lab *lab, size_t build, uint64_t stack_bytes,
                 struct error *err);
void bench_stop(struct bench *bench);

/* Fills in the crash, to be freed. Its kind is "" if there was none. */
bool bench_run(struct bench *bench, const uint8_t *input, size_t size, struct crash *crash,
               struct error *err);

#endif
