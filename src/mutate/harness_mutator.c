#include "mutate/harness_mutator.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "executor/word_list.h"
#include "mutate/replacement.h"
#include "protocol/harness_mutator.h"

/* Of the mutants, if the harness has both functions. */
#define CROSS_OVER_PERCENT 25

/* How often a mutant is mutated once more. */
#define AGAIN_PERCENT 30

/* How often LLVMFuzzerMutate tries to solve a comparison, and how many it looks at for that. */
#define SOLVE_PERCENT 25
#define SOLVE_TRIES   4

/* How often its data is kept, for later calls to take blocks from. */
#define KEEP_SOURCE_PERCENT 10

#define DEATHS_IN_A_ROW_MAX 16

struct harness_mutator {
    struct target_config target;
    uint32_t kinds;
    pid_t process; /* or 0 */
    int socket_fd;
    unsigned deaths_in_a_row;
    bool has_told_of_death;

    /* For LLVMFuzzerMutate. */
    struct havoc havoc;
    struct input data;
    uint8_t *solved;
    struct input source;
    struct comparisons comparisons;
};

struct harness_mutator *harness_mutator_open(const struct target_config *target, uint32_t kinds,
                                             const struct havoc *havoc)
{
    struct harness_mutator *harness = memory_alloc(1, sizeof *harness);
    *harness = (struct harness_mutator){ .target = *target,
                                         .kinds = kinds,
                                         .havoc = *havoc,
                                         .data.bytes = memory_alloc(INPUT_MAX_BYTES, 1),
                                         .solved = memory_alloc(INPUT_MAX_BYTES, 1),
                                         .source.bytes = memory_alloc(INPUT_MAX_BYTES, 1) };
    harness->havoc.mutator.min_size = 1;
    return harness;
}

/* ---- The process ---- */

static bool spawn(struct harness_mutator *harness, int its_fd)
{
    const struct target_config *target = &harness->target;
    struct error checked_by_the_executor;
    struct word_list variables = { 0 };
    word_list_inherit(&variables, target->environment, &checked_by_the_executor);
    word_list_assign(&variables, text_format(MUTATOR_VARIABLE "=%d", its_fd));
    if (target->preload)
        word_list_assign(&variables, text_format("LD_PRELOAD=%s", target->preload));

    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, its_fd, its_fd);
    for (int fd = 0; fd <= (target->show_output ? STDIN_FILENO : STDERR_FILENO); fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    bool ok = posix_spawnp(&harness->process, target->argv[0], &actions, &attributes, target->argv,
                           variables.items) == 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    word_list_free(&variables);
    return ok;
}

static bool start(struct harness_mutator *harness)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    uint32_t patience_ms = MAX(harness->target.start_timeout_ms, START_TIMEOUT_MS);
    struct timeval patience = { .tv_sec = patience_ms / 1000 };
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    bool ok = spawn(harness, ends[1]);
    close(ends[1]);
    harness->socket_fd = ends[0];
    if (!ok) {
        close(ends[0]);
        harness->process = 0;
    }
    return ok;
}

static void stop(struct harness_mutator *harness)
{
    if (!harness->process)
        return;
    signal_group(harness->process, SIGKILL);
    waitpid(harness->process, NULL, 0);
    close(harness->socket_fd);
    harness->process = 0;
}

void harness_mutator_close(struct harness_mutator *harness)
{
    if (!harness)
        return;
    stop(harness);
    free((void *)harness->comparisons.items);
    free(harness->source.bytes);
    free(harness->solved);
    free(harness->data.bytes);
    free(harness);
}

/* ---- LLVMFuzzerMutate ---- */

void harness_mutator_aim(struct harness_mutator *harness, struct comparisons comparisons)
{
    free((void *)harness->comparisons.items);
    harness->comparisons = comparisons;
    harness->comparisons.items =
        memory_copy(comparisons.items, comparisons.count * sizeof *comparisons.items);
}

static bool solve_comparison(struct harness_mutator *harness)
{
    struct rng *rng = harness->havoc.mutator.rng;
    struct input *data = &harness->data;
    const struct operand_pair *pair =
        &harness->comparisons.items[rng_below(rng, harness->comparisons.count)];
    bool has_constant =
        pair->kind == COMPARISON_CONSTANT || pair->kind == COMPARISON_FLOAT_CONSTANT;
    bool seeks_left = has_constant || rng_below(rng, 2);
    const struct sighting seen = { data->bytes, seeks_left ? &pair->left : &pair->right };
    struct places places = places_find(&(struct operand_search){ .kind = pair->kind,
                                                                 .input_size = data->size,
                                                                 .original = seen,
                                                                 .colorized = seen,
                                                                 .max_places = GUESS_MAX_PLACES },
                                       rng);
    if (places.count == 0)
        return false;

    struct replacement ways[REPLACEMENTS_PER_PLACE];
    size_t count = replacements_for(&places.items[rng_below(rng, places.count)],
                                    seeks_left ? &pair->right : &pair->left, data->size, ways);
    struct replacement *way = &ways[count ? rng_below(rng, count) : 0];
    struct input solved = { .bytes = harness->solved };
    if (count == 0 || !replacement_reduce(way, data->bytes) ||
        !replacement_apply(way, data, &solved, &harness->havoc.mutator))
        return false;
    harness->solved = data->bytes;
    *data = solved;
    return true;
}

static void mutate_data(struct harness_mutator *harness, size_t max_size)
{
    struct mutator *mutator = &harness->havoc.mutator;
    struct input *data = &harness->data;
    mutator->max_size = max_size;
    if (rng_chance(mutator->rng, KEEP_SOURCE_PERCENT))
        input_load(&harness->source, data->bytes, data->size, mutator);
    mutator->source = harness->source.bytes;
    mutator->source_size = harness->source.size;

    bool solves =
        data->size > 0 && harness->comparisons.count > 0 && rng_chance(mutator->rng, SOLVE_PERCENT);
    for (unsigned tries = 0; solves && tries < SOLVE_TRIES; tries++)
        if (solve_comparison(harness))
            return;
    input_load(data, data->bytes, data->size, mutator);
    havoc_mutate(&harness->havoc, data, (struct diff_range){ 0 });
}

/* ---- Asking ---- */

/* Leaves the answer in data. The other process is believed no more than any target. */
static bool await_answer(struct harness_mutator *harness)
{
    int fd = harness->socket_fd;
    struct input *data = &harness->data;
    for (struct mutator_message message; mutator_receive(fd, &message, sizeof message);) {
        if (message.size > INPUT_MAX_BYTES || !mutator_receive(fd, data->bytes, message.size))
            return false;
        data->size = message.size;
        if (message.kind == MESSAGE_ANSWER)
            return true;
        if (message.max_size < MAX(message.size, 1) || message.max_size > INPUT_MAX_BYTES)
            return false;
        mutate_data(harness, message.max_size);
        message = (struct mutator_message){ .kind = MESSAGE_ANSWER, .size = (uint32_t)data->size };
        if (stop_requested() || !mutator_send(fd, message, data->bytes, NULL))
            return false;
    }
    return false;
}

static void note_death(struct harness_mutator *harness)
{
    stop(harness);
    if (stop_requested())
        return;
    harness->deaths_in_a_row++;
    if (!harness->has_told_of_death)
        log_warning("The harness's custom mutator died or hung, and is started again.%s",
                    harness->target.show_output ? "" : " AFL_DEBUG_CHILD=1 shows its report.");
    harness->has_told_of_death = true;
}

static bool ask(struct harness_mutator *harness, enum mutator_message_kind kind,
                struct input *input, const struct mutator *mutator)
{
    size_t other_size = kind == MESSAGE_CROSS_OVER ? mutator->source_size : 0;
    const struct mutator_message question = {
        .kind = kind,
        .size = (uint32_t)input->size,
        .other_size = (uint32_t)MIN(other_size, mutator->max_size),
        .max_size = (uint32_t)mutator->max_size,
        .seed = (uint32_t)rng_next(mutator->rng),
    };
    if ((!harness->process && !start(harness)) ||
        !mutator_send(harness->socket_fd, question, input->bytes, mutator->source) ||
        !await_answer(harness)) {
        note_death(harness);
        return false;
    }
    harness->deaths_in_a_row = 0;
    if (harness->data.size > 0)
        input_load(input, harness->data.bytes, harness->data.size, mutator);
    return harness->data.size > 0;
}

bool harness_mutator_mutates(const struct harness_mutator *harness)
{
    return harness->kinds & MESSAGE_MUTATE;
}

bool harness_mutator_apply(struct harness_mutator *harness, struct input *input,
                           const struct mutator *mutator)
{
    if (harness->deaths_in_a_row >= DEATHS_IN_A_ROW_MAX || stop_requested())
        return false;
    bool can_cross = harness->kinds & MESSAGE_CROSS_OVER && mutator->source_size > 0;
    if (!harness_mutator_mutates(harness))
        return can_cross && ask(harness, MESSAGE_CROSS_OVER, input, mutator);

    bool crosses = can_cross && rng_chance(mutator->rng, CROSS_OVER_PERCENT);
    bool changed = ask(harness, crosses ? MESSAGE_CROSS_OVER : MESSAGE_MUTATE, input, mutator);
    while (changed && rng_chance(mutator->rng, AGAIN_PERCENT) &&
           ask(harness, MESSAGE_MUTATE, input, mutator))
        continue;
    return changed;
}

bool harness_mutator_check(const struct harness_mutator *harness, struct error *err)
{
    if (harness->deaths_in_a_row < DEATHS_IN_A_ROW_MAX)
        return true;
    error_set(err, "The harness's custom mutator keeps dying",
              "LLVMFuzzerCustomMutator or LLVMFuzzerCustomCrossOver of %s crashed or hung %d times "
              "in a row",
              harness->target.argv[0], DEATHS_IN_A_ROW_MAX);
    return error_remedy(err, "mend it, or do without it: MOBFUZZ_HARNESS_MUTATOR=off");
}
