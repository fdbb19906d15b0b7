/* Shortens an entry, once, as far as it still does all that it was kept for. A shorter input runs
 * faster, and more of its mutations land on bytes that matter.
 *
 * AFL tries one cut at a time, and each depends on the one before. To fill batches, this tries
 * every cut of one size on its own, and then ever more of the harmless ones together. */
#include <string.h>

#include "base/numbers.h"
#include "stages/stage.h"

/* Blocks halve from the first part of the input to the last, and are never under the least size.
 * That is about 250 runs, a quarter of a typical visit. */
#define TRIM_FIRST_PARTS     8u
#define TRIM_LAST_PARTS      128u
#define TRIM_MIN_BLOCK_BYTES 4u
#define TRIM_RUNS            512u

/* The most that one batch of candidates may hold. It makes the blocks of a huge input coarser. */
#define TRIM_BATCH_BYTES (16u << 20)

/* Blocks of one size, by ascending offset. */
struct cuts {
    size_t block_bytes;
    size_t offsets[TRIM_LAST_PARTS];
    size_t count;
};

static bool is_harmless(const struct runner *runner, size_t index)
{
    struct trial trial = runner_trial(runner, index);
    return trial.ended_well &&
           queue_accepts_trim(runner_queue(runner), runner_progress(runner).entry,
                              runner_feedback(runner), &trial.run->result);
}

/* Makes the original, less the blocks at these offsets, the mutant. */
static const struct input *cut_blocks(struct mutators *mutators, size_t block_bytes,
                                      const size_t *offsets, size_t count)
{
    const struct input *original = &mutators->original;
    struct input *mutant = &mutators->mutant;
    size_t from = 0;
    mutant->size = 0;
    for (size_t i = 0; i <= count; i++) {
        size_t to = i < count ? offsets[i] : original->size;
        memcpy(mutant->bytes + mutant->size, original->bytes + from, to - from);
        mutant->size += to - from;
        from = MIN(to + block_bytes, original->size);
    }
    return mutant;
}

static bool add_candidate(struct runner *runner, const uint8_t *bytes, size_t size)
{
    const struct origin origin = { .op = "trim", .source = runner_progress(runner).entry->id };
    return size >= runner_settings(runner)->mutation.min_bytes &&
           runner_add(runner, bytes, size, &origin, RUN_WANT_TRACE);
}

/* Makes the input at this index of the batch the entry's, and the original of further cuts. */
static void adopt(struct runner *runner, const uint8_t *bytes, size_t size, size_t index)
{
    struct entry *entry = runner_progress(runner).entry;
    if (runner_check(runner, queue_replace_input(runner_queue(runner), entry, bytes, size,
                                                 runner_error(runner)))) {
        runner_measure(runner, entry, index);
        runner_load(runner, entry);
    }
}

static void find_harmless_cuts(struct runner *runner, struct cuts *cuts)
{
    runner_begin_batch(runner);
    for (size_t offset = 0; offset < runner_mutators(runner)->original.size;
         offset += cuts->block_bytes) {
        const struct input *shorter =
            cut_blocks(runner_mutators(runner), cuts->block_bytes, &offset, 1);
        if (add_candidate(runner, shorter->bytes, shorter->size))
            cuts->offsets[runner_batch_count(runner) - 1] = offset;
    }
    size_t done = runner_run(runner);
    for (size_t i = 0; i < done; i++)
        if (is_harmless(runner, i))
            cuts->offsets[cuts->count++] = cuts->offsets[i];
}

/* Tries the last cut, the last two, and so on, and makes the most that are harmless together. It
 * works from the end because a cut there moves nothing that an offset field points to. */
static void make_cuts(struct runner *runner, const struct cuts *cuts)
{
    size_t firsts[TRIM_LAST_PARTS] = { 0 };
    runner_begin_batch(runner);
    for (size_t first = cuts->count; first-- > 0;) {
        const struct input *shorter = cut_blocks(runner_mutators(runner), cuts->block_bytes,
                                                 &cuts->offsets[first], cuts->count - first);
        if (add_candidate(runner, shorter->bytes, shorter->size))
            firsts[runner_batch_count(runner) - 1] = first;
    }
    for (size_t i = runner_run(runner); i-- > 0;) {
        if (is_harmless(runner, i)) {
            const struct input *shorter =
                cut_blocks(runner_mutators(runner), cuts->block_bytes, &cuts->offsets[firsts[i]],
                           cuts->count - firsts[i]);
            adopt(runner, shorter->bytes, shorter->size, i);
            for (size_t cut = cuts->count; cut-- > firsts[i];)
                diff_range_note_cut(&runner_progress(runner).entry->diff, cuts->offsets[cut],
                                    cuts->block_bytes);
            return;
        }
    }
}

static bool can_try_blocks(const struct runner *runner, size_t block_bytes)
{
    size_t size = runner_mutators(runner)->original.size;
    if (block_bytes < TRIM_MIN_BLOCK_BYTES || !runner_has_time(runner))
        return false;
    size_t parts = (size + block_bytes - 1) / block_bytes;
    return parts <= TRIM_LAST_PARTS && parts * size <= TRIM_BATCH_BYTES &&
           parts * runner_progress(runner).entry->cost <= runner_progress(runner).time_left_ns;
}

static void trim_blocks(struct runner *runner)
{
    size_t block_bytes = TRIM_MIN_BLOCK_BYTES;
    while (block_bytes * TRIM_FIRST_PARTS < runner_mutators(runner)->original.size)
        block_bytes *= 2;
    for (; can_try_blocks(runner, block_bytes); block_bytes /= 2) {
        struct cuts cuts = { .block_bytes = block_bytes };
        find_harmless_cuts(runner, &cuts);
        if (cuts.count > 0)
            make_cuts(runner, &cuts);
    }
}

static void trim_with_library(struct runner *runner, struct custom_mutator *library)
{
    const struct input *original = &runner_mutators(runner)->original;
    const uint8_t *bytes = NULL;
    size_t size = 0;
    custom_mutator_trim_begin(library, original->bytes, original->size);
    while (runner_has_time(runner) && custom_mutator_trim_next(library, &bytes, &size)) {
        runner_begin_batch(runner);
        add_candidate(runner, bytes, size);
        bool harmless = runner_run(runner) > 0 && is_harmless(runner, 0);
        if (harmless)
            adopt(runner, bytes, size, 0);
        custom_mutator_trim_report(library, harmless);
    }
}

/* Under priority, most steps towards a record are overtaken after one visit, which costs less than
 * a trim. */
static bool wants(const struct runner *runner, UNUSED const void *state, const struct entry *entry)
{
    bool may_be_overtaken = runner_search(runner)->strategy.has[FEATURE_PRIORITY] &&
                            !entry->fuzzed && entry->parent &&
                            !(entry->novelty.reasons & KEEP_EDGE);
    return !entry->trimmed && !may_be_overtaken;
}

static void run(struct runner *runner, UNUSED void *state, struct entry *entry,
                struct budget budget)
{
    if (!runner_load(runner, entry))
        return;
    runner_begin(runner, "trim", entry, budget);
    entry->trimmed = runner_has_time(runner);

    const struct custom_mutators *custom = &runner_mutators(runner)->custom;
    bool library_trims = false;
    for (size_t i = 0; i < custom->count; i++) {
        if (custom_mutator_can_trim(custom->libraries[i])) {
            library_trims = true;
            trim_with_library(runner, custom->libraries[i]);
        }
    }
    if (!library_trims && entry->size > TRIM_MIN_BLOCK_BYTES)
        trim_blocks(runner);
}

const struct stage stage_trim = {
    .name = "trim",
    .terms = { .feature = FEATURE_TRIM, .time_percent = TRIM_TIME_PERCENT, .amount = TRIM_RUNS },
    .wants = wants,
    .run = run,
};
