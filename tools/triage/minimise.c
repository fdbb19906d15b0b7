#include "tools/triage/minimise.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "tools/reduce/shrink.h"
#include "tools/triage/command.h"

/* A minimised input must overflow a stack of this size, so that it still does under a debugger or
 * in a build with smaller frames. */
#define TRIAGE_STACK_MARGIN_PERCENT 125u

/* To deepen a recursion, one of this many parts of the input is repeated. Its length is varied, in
 * search of one that holds whole levels. */
#define DEEPEN_PARTS   8u
#define DEEPEN_LENGTHS 12u
#define DEEPEN_COPIES  4u

/* A candidate may take this many times as long as the example, and this much more. */
#define PATIENCE_FACTOR 4u
#define PATIENCE_MS     100u

struct trial {
    const struct bugs *bugs;
    const struct bug *bug;
    struct bench bench;
    struct shrink shrink;
    uint64_t deadline_ms;
    uint64_t patience_ms;
    bool failed;
    struct error *err;
};

static bool goes_on(const struct trial *trial)
{
    return !trial->failed && clock_now_ms() < trial->deadline_ms;
}

static bool gives_the_bug(struct trial *trial, const uint8_t *input, size_t size)
{
    if (!goes_on(trial))
        return false;
    struct crash crash;
    uint64_t left_ms = trial->deadline_ms - MIN(clock_now_ms(), trial->deadline_ms - 1);
    trial->bench.replay.timeout_ms = (uint32_t)MIN(trial->patience_ms, left_ms);
    trial->failed = !bench_run(&trial->bench, input, size, &crash, trial->err);
    bool is_same = *crash.kind && bugs_is_of(trial->bugs, trial->bug, &crash);
    crash_free(&crash);
    return is_same;
}

static bool oracle(void *context, struct batch *candidates, bool *same)
{
    struct trial *trial = context;
    if (!goes_on(trial))
        return false;
    for (size_t i = 0; i < candidates->count; i++)
        same[i] = gives_the_bug(trial, candidates->runs[i].input, candidates->runs[i].size);
    return true;
}

static bool try_repeating(struct trial *trial, size_t start, size_t length)
{
    struct shrink *shrink = &trial->shrink;
    size_t size = shrink->size + DEEPEN_COPIES * length;
    if (start + length > shrink->size || size > RUN_MAX_INPUT_BYTES)
        return false;
    uint8_t *longer = memory_alloc(size, 1);
    memcpy(longer, shrink->bytes, start);
    for (size_t copy = 0; copy < DEEPEN_COPIES; copy++)
        memcpy(longer + start + copy * length, shrink->bytes + start, length);
    memcpy(longer + start + DEEPEN_COPIES * length, shrink->bytes + start, shrink->size - start);

    bool is_deeper = gives_the_bug(trial, longer, size);
    free(is_deeper ? shrink->bytes : longer);
    if (is_deeper) {
        shrink->bytes = longer;
        shrink->size = size;
    }
    return is_deeper;
}

/* The fuzzer's own input may overflow the usual stack by a hair. */
static bool deepen(struct trial *trial)
{
    size_t part = trial->shrink.size / DEEPEN_PARTS;
    for (size_t extra = 0; extra < DEEPEN_LENGTHS; extra++)
        for (size_t i = 1; i <= DEEPEN_PARTS; i++)
            if (try_repeating(trial, i % DEEPEN_PARTS * part, part + extra))
                return true;
    return false;
}

static uint64_t roomy_stack_bytes(void)
{
    struct rlimit limit = { .rlim_cur = RLIM_INFINITY };
    getrlimit(RLIMIT_STACK, &limit);
    /* ASan needs whole pages. */
    uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t pages = limit.rlim_cur / page_bytes * TRIAGE_STACK_MARGIN_PERCENT / 100;
    return limit.rlim_cur == RLIM_INFINITY ? 0 : pages * page_bytes;
}

/* An overflow is shrunk under a larger stack, or not at all: it would be left with no margin. */
static void shrink_under(struct trial *trial, struct lab *lab, struct bug *bug, size_t build)
{
    bool is_overflow = bug->cycle.count > 0;
    trial->failed =
        !bench_start(&trial->bench, lab, build, is_overflow ? roomy_stack_bytes() : 0, trial->err);
    if (gives_the_bug(trial, trial->shrink.bytes, trial->shrink.size) ||
        (is_overflow && deepen(trial))) {
        bug->has_margin = is_overflow;
        trial->patience_ms =
            PATIENCE_FACTOR * trial->bench.last_duration_ns / NS_PER_MS + PATIENCE_MS;
        shrink_input(&trial->shrink);
    }
    bench_stop(&trial->bench);
}

/* A sanitizer's frames are larger, so what just overflows its stack would leave the program's
 * whole. */
static size_t choose_build(struct trial *trial, struct lab *lab)
{
    size_t first = trial->bug->example->build;
    size_t plain = lab->setup->program;
    if (trial->bug->cycle.count == 0 || first >= plain)
        return first;
    struct error ignored;
    bool overflows = bench_start(&trial->bench, lab, plain, 0, &ignored) &&
                     gives_the_bug(trial, trial->shrink.bytes, trial->shrink.size);
    bench_stop(&trial->bench);
    return overflows ? plain : first;
}

/* The same for a bug whenever it is triaged, so that nothing else's file is replaced. */
static char *name_input(const struct setup *setup, const struct bug *bug)
{
    const char *identity = bug->signature ? bug->signature : bug->cycle.names[0];
    const char *extension = setup->target.input_extension;
    return text_format("%s/%s-%08" PRIx32 "%s%s", setup->bug_folder, bug->example->crash.kind,
                       (uint32_t)hash_bytes(identity, strlen(identity)), extension ? "." : "",
                       extension ? extension : "");
}

bool minimise_bug(struct lab *lab, const struct bugs *bugs, struct bug *bug, double seconds,
                  struct error *err)
{
    const struct setup *setup = lab->setup;
    struct trial trial = { .bugs = bugs,
                           .bug = bug,
                           .shrink = { .oracle = oracle, .context = &trial, .is_hurried = true },
                           .deadline_ms = clock_now_ms() + (uint64_t)(seconds * 1000),
                           .patience_ms = lab->timeout_ms ? lab->timeout_ms : UINT32_MAX,
                           .err = err };
    trial.shrink.bytes =
        file_read(bug->example->path, RUN_MAX_INPUT_BYTES, &trial.shrink.size, err);
    trial.failed = !trial.shrink.bytes;
    size_t build = goes_on(&trial) ? choose_build(&trial, lab) : bug->example->build;
    if (goes_on(&trial))
        shrink_under(&trial, lab, bug, build);

    bug->input_path = name_input(setup, bug);
    bug->input_size = trial.shrink.size;
    bug->command = command_for(setup, build, bug->input_path, &bug->example->crash);
    bool ok =
        !trial.failed && file_write(bug->input_path, trial.shrink.bytes, trial.shrink.size, err);
    free(trial.shrink.bytes);
    return ok;
}
