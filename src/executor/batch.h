/* A list of inputs to run together, and afterwards their results. The batch owns copies of the
 * inputs and traces, out of the target's reach. They stay valid until batch_clear. */
#ifndef MOBFUZZ_EXECUTOR_BATCH_H
#define MOBFUZZ_EXECUTOR_BATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/run.h"

/* What an input asks for beyond the usual result. */
enum run_flag {
    RUN_WANT_TRACE = 1 << 0,    /* the traces, even if they hold nothing new */
    RUN_WANT_OPERANDS = 1 << 1, /* the comparisons; such a run is slower, and may crash for it */
};

struct run {
    const uint8_t *input;
    size_t size;
    unsigned flags;
    struct run_result result;
};

/* All zero is an empty batch. */
struct batch {
    struct run *runs;
    size_t count;
    size_t done; /* runs[0..done) have results */

    /* Set by the caller, and kept by batch_clear. */
    uint32_t timeout_ms; /* for each run; 0 is no limit */
    bool fresh;          /* run every input in a process of its own, whatever the executor */
    bool is_check; /* the caller only takes a measure, and leaves crashes to executor_deaths */
    bool measures_on_request; /* also the objectives that slow a run; otherwise they are 0 */

    size_t capacity;
    size_t input_bytes;
    struct batch_block *blocks;
};

/* Copies the input, which is at most RUN_MAX_INPUT_BYTES long, to runs[count++]. */
void batch_add(struct batch *batch, const uint8_t *input, size_t size, unsigned flags);

/* Above the fuzzer's own limit because afl-tmin takes larger files. */
#define RUN_MAX_INPUT_BYTES (10u << 20)

/* True once more inputs would gain no speed. Until then the batch holds under BATCH_RUNS runs. */
bool batch_is_full(const struct batch *batch);
#define BATCH_RUNS 256u

void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);

/* Memory for a part of a result, which lasts until batch_clear. */
void *batch_alloc(struct batch *batch, size_t count, size_t item_bytes);

/* Gives one of the batch's runs a copy of another batch's result, without its comparisons. */
void batch_set_result(struct batch *batch, struct run *run, const struct run_result *result);

/* For executors: gives the next run the result of one that has lost its server. */
void batch_pass_over(struct batch *batch);

#endif
