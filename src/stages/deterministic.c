/* Walks through an entry, making each edit of edits.h at each position that matters.
 *
 * By default this is a short form, for a favoured entry's first visit, within a small share of the
 * time. With -D every entry gets every step. Such a walk may outlast many visits: it pauses when
 * its time is up, and goes on during the next visit, whichever entry that is to. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "feedback/objectives.h"
#include "mutate/edits.h"
#include "stages/stage.h"

/* Without -D a walk ends after this many runs without a find. On an entry much like one that has
 * been walked, the same edits find nothing more. */
#define DETERMINISTIC_PATIENCE_RUNS 1024u

/* Without -D only an input's first bytes are walked, where its headers are. */
#define DETERMINISTIC_SHORT_BYTES 512u

/* With -D, bytes are taken to matter in blocks of this size, and all those of a short input do.
 * A byte that has no effect alone often has one along with its neighbours. */
#define EFFECT_BLOCK_BYTES     8u
#define EFFECT_MIN_INPUT_BYTES 128u

/* The sizes of a token that is learned from bit flips. Shorter ones are found by chance, and longer
 * ones are checksummed blocks. */
#define LEARNED_TOKEN_MIN_BYTES 3u
#define LEARNED_TOKEN_MAX_BYTES 32u

#define LOWEST_BIT_VARIANT 7

/* Neighbouring bytes whose lowest bits, when flipped, all change the trace in the same way. The
 * program probably compares them as a whole. */
struct token_guess {
    size_t start;
    size_t size;
    uint64_t trace_hash;
};

/* All zero is no walk. */
struct walk {
    struct entry *entry;
    bool is_full;
    struct input input; /* a copy, since the entry may be trimmed during a pause */
    uint64_t trace_hash;
    double cmp_bytes;

    size_t step;
    size_t next;   /* within the step: position times variants, plus variant */
    bool *matters; /* by position: flipping the byte changes what the program does */
    struct token_guess token;
};

static void walk_free(struct walk *walk)
{
    free(walk->input.bytes);
    free(walk->matters);
    *walk = (struct walk){ 0 };
}

static void walk_begin(struct walk *walk, struct entry *entry, const struct input *input,
                       bool is_full)
{
    *walk = (struct walk){
        .entry = entry,
        .is_full = is_full,
        .input = { .bytes = memory_copy(input->bytes, input->size), .size = input->size },
        .trace_hash = entry->trace_hash,
        .cmp_bytes = entry->values.value[objective_named("cmp")],
        .matters = memory_alloc(input->size + 1, sizeof *walk->matters),
    };
    memset(walk->matters, true, input->size + 1);
}

/* Learning from results */

static void note_effect(struct walk *walk, size_t position, const struct run_result *result)
{
    bool has_no_coverage = result->edges.count == 0;
    walk->matters[position] = has_no_coverage || trace_hash(result->edges) != walk->trace_hash ||
                              (double)result->counters[COUNTER_CMP_BYTES] != walk->cmp_bytes;
}

static void widen_effects(struct walk *walk)
{
    size_t size = walk->input.size;
    for (size_t start = 0; start < size; start += EFFECT_BLOCK_BYTES) {
        size_t length = MIN(EFFECT_BLOCK_BYTES, size - start);
        bool at_an_end = start == 0 || start + length == size;
        if (size < EFFECT_MIN_INPUT_BYTES || at_an_end ||
            memchr(walk->matters + start, true, length))
            memset(walk->matters + start, true, length);
    }
}

static void end_token(struct walk *walk, struct dictionary *dictionary)
{
    const struct token_guess *token = &walk->token;
    if (token->trace_hash != walk->trace_hash && token->size >= LEARNED_TOKEN_MIN_BYTES &&
        token->size <= LEARNED_TOKEN_MAX_BYTES)
        dictionary_learn(dictionary, walk->input.bytes + token->start, token->size);
    walk->token.size = 0;
}

static void note_token_byte(struct walk *walk, struct dictionary *dictionary, size_t position,
                            const struct run_result *result)
{
    uint64_t hash = trace_hash(result->edges);
    if (hash != walk->token.trace_hash || position != walk->token.start + walk->token.size) {
        end_token(walk, dictionary);
        walk->token = (struct token_guess){ .start = position, .trace_hash = hash };
    }
    walk->token.size++;
}

/* One step */

static bool wants_position(const struct walk *walk, const struct edit_step *step, size_t position)
{
    bool is_exhaustive = step->kind == EDIT_FLIP_BITS || step->kind == EDIT_INSERT_USER_TOKEN;
    if (walk->is_full && is_exhaustive)
        return true;
    size_t width = step->kind == EDIT_FLIP_BITS ? 1 : MAX(step->width, 1);
    return memchr(walk->matters + position, true, MIN(width, walk->input.size + 1 - position));
}

static bool add_edit(struct runner *runner, const struct walk *walk, size_t position,
                     size_t variant)
{
    const struct edit_step *step = &edit_steps[walk->step];
    const struct edit_source source = { walk->input.bytes, walk->input.size,
                                        &runner_mutators(runner)->dictionary };
    struct edit edit;
    if (!edit_make(step, &source, position, variant, &edit) ||
        source.size + edit.size - edit.replaced > runner_settings(runner)->mutation.max_bytes)
        return false;

    const struct origin origin = { .op = step->name,
                                   .source = walk->entry->id,
                                   .has_position = true,
                                   .position = (uint32_t)position,
                                   .has_value = edit.has_value,
                                   .big_endian = edit.big_endian,
                                   .value = edit.value };
    bool learns = walk->step == EDIT_STEP_FLIP8 ||
                  (walk->step == EDIT_STEP_FLIP1 && variant == LOWEST_BIT_VARIANT);
    uint8_t *mutant = runner_mutators(runner)->mutant.bytes;
    return runner_add_mutant(runner, mutant, edit_apply(&edit, &source, mutant), &origin,
                             learns ? RUN_WANT_TRACE : 0);
}

/* Runs one batch of the step's edits below `end`, and moves the walk past those that were run. */
static void run_some_edits(struct runner *runner, struct walk *walk, size_t variants, size_t end)
{
    size_t numbers[BATCH_RUNS] = { 0 };
    runner_begin_batch(runner);
    while (walk->next < end && !runner_batch_is_full(runner)) {
        size_t position = walk->next / variants;
        if (!wants_position(walk, &edit_steps[walk->step], position)) {
            walk->next = (position + 1) * variants;
            continue;
        }
        numbers[runner_batch_count(runner)] = walk->next;
        add_edit(runner, walk, position, walk->next++ % variants);
    }

    size_t added = runner_batch_count(runner);
    size_t done = runner_run(runner);
    if (done < added)
        walk->next = numbers[done];
    for (size_t i = 0; i < done; i++) {
        const struct run *edit = runner_trial(runner, i).run;
        if (walk->step == EDIT_STEP_FLIP8)
            note_effect(walk, numbers[i], &edit->result);
        else if (edit->flags & RUN_WANT_TRACE)
            note_token_byte(walk, &runner_mutators(runner)->dictionary, numbers[i] / variants,
                            &edit->result);
    }
}

static bool may_go_on(const struct runner *runner, const struct walk *walk)
{
    struct stage_progress progress = runner_progress(runner);
    bool still_pays = progress.runs < DETERMINISTIC_SHORT_RUNS &&
                      progress.runs_since_find < DETERMINISTIC_PATIENCE_RUNS;
    return runner_has_time(runner) && (walk->is_full || still_pays);
}

/* False if the step had to pause. */
static bool run_step(struct runner *runner, struct walk *walk)
{
    const struct edit_step *step = &edit_steps[walk->step];
    if ((!walk->is_full && !step->in_short_form) ||
        (step->is_arithmetic && runner_settings(runner)->mutation.no_arithmetic))
        return true;

    size_t variants = edit_variants(step, &runner_mutators(runner)->dictionary);
    size_t positions = walk->input.size + 1; /* a token may be inserted at the very end */
    size_t end = variants * (walk->is_full ? positions : MIN(positions, DETERMINISTIC_SHORT_BYTES));
    runner_show_step(runner, step->name);
    while (walk->next < end && may_go_on(runner, walk))
        run_some_edits(runner, walk, variants, end);
    if (walk->next < end)
        return false;

    if (walk->step == EDIT_STEP_FLIP8 && walk->is_full)
        widen_effects(walk);
    if (walk->step == EDIT_STEP_FLIP1)
        end_token(walk, &runner_mutators(runner)->dictionary);
    return true;
}

/* The whole walk */

static bool is_ours_to_walk(const struct runner *runner, const struct entry *entry,
                            enum deterministic_effort effort)
{
    const struct instance *instance = &runner_settings(runner)->sync.instance;
    return runner_settings(runner)->mutation.deterministic == effort &&
           !entry->deterministic_done &&
           entry->trace_hash % instance->share_count == instance->share_index;
}

static bool wants_short(const struct runner *runner, UNUSED const void *state,
                        const struct entry *entry)
{
    return is_ours_to_walk(runner, entry, DETERMINISTIC_BOUNDED) && entry->favoured &&
           !entry->fuzzed && !search_finds_slow(runner_search(runner), entry);
}

static bool wants_full(const struct runner *runner, const void *state, const struct entry *entry)
{
    return ((const struct walk *)state)->entry ||
           is_ours_to_walk(runner, entry, DETERMINISTIC_FULL);
}

static void run(struct runner *runner, void *state, struct entry *entry, struct budget budget)
{
    struct walk *walk = state;
    if (!walk->entry) {
        if (!runner_load(runner, entry))
            return;
        walk_begin(walk, entry, &runner_mutators(runner)->original,
                   runner_settings(runner)->mutation.deterministic == DETERMINISTIC_FULL);
    }

    runner_begin(runner, "deterministic", walk->entry, budget);
    while (walk->step < EDIT_STEP_COUNT && run_step(runner, walk)) {
        walk->step++;
        walk->next = 0;
    }

    if (walk->is_full && walk->step == EDIT_STEP_COUNT)
        walk->entry->deterministic_done = true;
    if (!walk->is_full || walk->step == EDIT_STEP_COUNT || skip_requested())
        walk_free(walk);
}

static void abandon(UNUSED struct runner *runner, void *state)
{
    walk_free(state);
}

const struct stage stage_short_deterministic = {
    .name = "deterministic",
    .terms = { .feature = FEATURE_DETERMINISTIC,
               .time_percent = DETERMINISTIC_TIME_PERCENT,
               .amount = DETERMINISTIC_SHORT_RUNS },
    .state_bytes = sizeof(struct walk),
    .wants = wants_short,
    .run = run,
};

const struct stage stage_full_deterministic = {
    .name = "deterministic",
    .terms = { .feature = FEATURE_DETERMINISTIC, .length = LENGTH_VISIT },
    .state_bytes = sizeof(struct walk),
    .close = abandon,
    .wants = wants_full,
    .run = run,
};
