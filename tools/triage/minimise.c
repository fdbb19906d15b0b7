#include "tools/triage/minimise.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/ticket_files.h"
#include "tools/reduce/shrink.h"
#include "tools/triage/command.h"
#include "tools/triage/hangs.h"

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

/* A slow input must stay this many times too slow, so that it still is on a faster machine. */
#define SLOW_MARGIN_FACTOR 2u

struct trial {
    const struct bugs *bugs;
    struct bug *bug;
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

/* The bug's name has its kind. */
static bool is_alike(const struct trial *trial, const struct crash *crash)
{
    const struct bug *bug = trial->bug;
    return bugs_is_of(trial->bugs, bug, crash) &&
           (bug_is_hang(bug) || crash_is(crash, bug->example->crash.kind));
}

/* If the run shows the bug and *shown is asked for, that takes its crash. */
static bool run_shows_bug(struct trial *trial, const uint8_t *input, size_t size,
                          uint32_t timeout_ms, struct crash *shown)
{
    struct crashes crashes;
    trial->failed = !bench_run(&trial->bench, input, size, timeout_ms, &crashes, trial->err);
    size_t i = 0;
    while (i < crashes.count && !is_alike(trial, &crashes.items[i]))
        i++;
    bool is_same = i < crashes.count;
    if (is_same && shown) {
        crash_free(shown);
        *shown = crashes.items[i];
        crashes.items[i] = (struct crash){ 0 };
    }
    crashes_free(&crashes);
    return is_same;
}

/* A run that the deadline cut short would pass for a hang. */
static bool gives_the_bug(struct trial *trial, const uint8_t *input, size_t size)
{
    if (!goes_on(trial))
        return false;
    uint64_t left_ms = trial->deadline_ms - MIN(clock_now_ms(), trial->deadline_ms - 1);
    uint64_t timeout_ms = MIN(trial->patience_ms, bug_is_hang(trial->bug) ? UINT32_MAX : left_ms);
    return run_shows_bug(trial, input, size, (uint32_t)timeout_ms, NULL);
}

static bool best_gives_the_bug(struct trial *trial)
{
    return gives_the_bug(trial, trial->shrink.bytes, trial->shrink.size);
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

/* An overflow is shrunk under a larger stack, or not at all: it would be left with no margin. The
 * ticket is to tell of the input that comes with it, so that has the last word. */
static void shrink_crash(struct trial *trial)
{
    struct shrink *shrink = &trial->shrink;
    struct crash *crash = &trial->bug->example->crash;
    bool is_overflow = trial->bug->cycle.count > 0;
    bool is_shrunk = best_gives_the_bug(trial) || (is_overflow && deepen(trial));
    if (is_shrunk) {
        trial->bug->has_margin = is_overflow;
        trial->patience_ms =
            PATIENCE_FACTOR * trial->bench.last_duration_ns / NS_PER_MS + PATIENCE_MS;
        shrink_input(shrink);
    }
    bool wants_stacks = crash->allocated.count > 0;
    if (!trial->failed && wants_stacks)
        trial->failed = !bench_unwind_fully(&trial->bench, trial->err);
    if (!trial->failed && (is_shrunk || wants_stacks))
        run_shows_bug(trial, shrink->bytes, shrink->size, trial->bench.lab->setup->timeout_ms,
                      crash);
}

/* Every candidate that is kept costs the whole timeout, so an endless run is tried with a short
 * one. If that has let it become finite, the work is undone. */
static void shrink_hang(struct trial *trial)
{
    struct shrink *shrink = &trial->shrink;
    uint32_t first_look_ms = hangs_first_look_ms(trial->bench.lab->setup);
    bool is_slow = crash_is(&trial->bug->example->crash, KIND_SLOW);
    trial->patience_ms = is_slow ? SLOW_MARGIN_FACTOR * first_look_ms : PATIENCE_MS;
    if (!is_slow && !best_gives_the_bug(trial))
        trial->patience_ms = first_look_ms;

    size_t size = shrink->size;
    uint8_t *original = memory_copy(shrink->bytes, size);
    shrink_input(shrink);
    if (!trial->failed && trial->patience_ms < first_look_ms &&
        !run_shows_bug(trial, shrink->bytes, shrink->size, first_look_ms, NULL)) {
        memcpy(shrink->bytes, original, size);
        shrink->size = size;
    }
    free(original);
}

/* A sanitizer's frames are larger, so what just overflows its stack would leave the program's
 * whole. */
static size_t choose_build(struct trial *trial, struct lab *lab)
{
    size_t first = trial->bug->example->build;
    size_t plain = lab->setup->program;
    if (trial->bug->cycle.count == 0 || first >= plain || !goes_on(trial))
        return first;
    struct error ignored;
    trial->bench = (struct bench){ .lab = lab, .build = plain };
    bool overflows = bench_start(&trial->bench, &ignored) && best_gives_the_bug(trial);
    bench_stop(&trial->bench);
    return overflows ? plain : first;
}

static void work_on(struct trial *trial, struct lab *lab)
{
    struct bug *bug = trial->bug;
    bug->build = choose_build(trial, lab);
    if (trial->failed || (!goes_on(trial) && bug->example->crash.allocated.count == 0))
        return;
    trial->bench = (struct bench){ .lab = lab,
                                   .build = bug->build,
                                   .stack_bytes = bug->cycle.count ? roomy_stack_bytes() : 0,
                                   .unwinds_fully = !goes_on(trial) };
    trial->failed = !bench_start(&trial->bench, trial->err);
    (bug_is_hang(bug) ? shrink_hang : shrink_crash)(trial);
    bench_stop(&trial->bench);
}

static char *path_of_input(const struct setup *setup, const char *folder, const char *name)
{
    const char *extension = setup->target.input_extension;
    return text_format("%s/%s%s%s", folder, name, extension ? "." : "", extension ? extension : "");
}

bool minimise_bug(struct lab *lab, const struct bugs *bugs, struct bug *bug, double seconds,
                  struct error *err)
{
    const struct setup *setup = lab->setup;
    struct trial trial = { .bugs = bugs,
                           .bug = bug,
                           .shrink = { .oracle = oracle, .context = &trial, .is_hurried = true },
                           .deadline_ms = clock_now_ms() + (uint64_t)(seconds * 1000),
                           .patience_ms = setup->timeout_ms ? setup->timeout_ms : UINT32_MAX,
                           .err = err };
    trial.shrink.separator = message_separator(setup->target.input_kind);
    trial.shrink.bytes =
        file_read(bug->example->path, RUN_MAX_INPUT_BYTES, &trial.shrink.size, err);
    trial.failed = !trial.shrink.bytes;
    work_on(&trial, lab);

    bug->folder = path_join(setup->ticket_folder, bug->id);
    bug->ticket_input_path = path_of_input(setup, bug->folder, TICKET_INPUT);
    bug->input_path = bug->is_of_hangs ? text_copy(bug->ticket_input_path)
                                       : path_of_input(setup, setup->bug_folder, bug->name);
    bug->input_size = trial.shrink.size;
    bug->command = command_for(setup, bug->build, bug->input_path, &bug->example->crash);
    bool ok = !trial.failed && folder_create(bug->folder, err) &&
              file_write(bug->ticket_input_path, trial.shrink.bytes, trial.shrink.size, err) &&
              file_write(bug->input_path, trial.shrink.bytes, trial.shrink.size, err);
    free(trial.shrink.bytes);
    return ok;
}
