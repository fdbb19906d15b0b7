#include "mutate/harness_mutator.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "base/wait.h"
#include "config.h"
#include "executor/word_list.h"
#include "protocol/harness_mutator.h"

/* For one mutant. */
#define PATIENCE_MS 10000u

#define DEATHS_IN_A_ROW_MAX 16

struct harness_mutator {
    struct target_config target;
    uint32_t kinds;
    pid_t process; /* or 0 */
    int socket_fd;
    unsigned mutants_owed;
    bool has_answered;
    bool has_user_tokens; /* which never change */
    unsigned deaths_in_a_row;
    bool has_told_of_death;
};

struct harness_mutator *harness_mutator_open(const struct target_config *target, uint32_t kinds)
{
    struct harness_mutator *harness = memory_alloc(1, sizeof *harness);
    *harness = (struct harness_mutator){ .target = *target, .kinds = kinds };
    return harness;
}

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

static uint32_t start_patience_ms(const struct harness_mutator *harness)
{
    return MAX(harness->target.start_timeout_ms, PATIENCE_MS);
}

static bool start(struct harness_mutator *harness)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    struct timeval patience = { .tv_sec = start_patience_ms(harness) / 1000 };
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
    harness->mutants_owed = 0;
    harness->has_answered = harness->has_user_tokens = false;
}

void harness_mutator_close(struct harness_mutator *harness)
{
    if (harness)
        stop(harness);
    free(harness);
}

static void note_death(struct harness_mutator *harness)
{
    stop(harness);
    harness->deaths_in_a_row++;
    if (!harness->has_told_of_death && !stop_requested())
        log_warning("The harness's custom mutator died or hung, and is started again.%s",
                    harness->target.show_output ? "" : " AFL_DEBUG_CHILD=1 shows its report.");
    harness->has_told_of_death = true;
}

static bool tell(struct harness_mutator *harness, struct mutator_message message, const void *bytes,
                 const void *other)
{
    if (harness->deaths_in_a_row >= DEATHS_IN_A_ROW_MAX || stop_requested())
        return false;
    bool ok = (harness->process || start(harness)) &&
              mutator_send(harness->socket_fd, &message, sizeof message) &&
              mutator_send(harness->socket_fd, bytes, message.size) &&
              mutator_send(harness->socket_fd, other, message.other_size);
    if (!ok)
        note_death(harness);
    return ok;
}

static bool tell_array(struct harness_mutator *harness, enum mutator_message_kind kind,
                       const void *items, size_t count, size_t item_size)
{
    uint32_t size = (uint32_t)(MIN(count, INPUT_MAX_BYTES / item_size) * item_size);
    return tell(harness, (struct mutator_message){ .kind = kind, .size = size }, items, NULL);
}

static bool tell_tokens(struct harness_mutator *harness, enum mutator_message_kind kind,
                        const struct token_list *list)
{
    return tell_array(harness, kind, list->tokens, list->count, sizeof *list->tokens);
}

void harness_mutator_teach(struct harness_mutator *harness, const struct dictionary *dictionary,
                           struct comparisons comparisons)
{
    if (!harness->has_user_tokens)
        harness->has_user_tokens = tell_tokens(harness, MESSAGE_USER_TOKENS, &dictionary->user);
    tell_tokens(harness, MESSAGE_CONSTANTS, &dictionary->constants);
    tell_tokens(harness, MESSAGE_LEARNED_TOKENS, &dictionary->learned);
    tell_array(harness, MESSAGE_COMPARISONS, comparisons.items, comparisons.count,
               sizeof *comparisons.items);
}

void harness_mutator_ask(struct harness_mutator *harness, const struct input *parent,
                         const struct mutator *mutator, unsigned count)
{
    size_t other_size = harness->kinds & HARNESS_CROSSES ? mutator->source_size : 0;
    const struct mutator_message question = {
        .kind = MESSAGE_MUTANTS,
        .size = (uint32_t)MIN(parent->size, mutator->max_size),
        .other_size = (uint32_t)MIN(other_size, mutator->max_size),
        .max_size = (uint32_t)mutator->max_size,
        .count = count,
        .seed = (uint32_t)rng_next(mutator->rng),
    };
    if (tell(harness, question, parent->bytes, mutator->source))
        harness->mutants_owed = count;
}

static bool receive_mutant(struct harness_mutator *harness, uint8_t *room, size_t max_size,
                           uint32_t *size)
{
    int fd = harness->socket_fd;
    uint32_t patience_ms = harness->has_answered ? PATIENCE_MS : start_patience_ms(harness);
    return await_readable(fd, deadline_after(clock_now_ns(), patience_ms)) &&
           mutator_receive(fd, size, sizeof *size) && *size <= max_size &&
           mutator_receive(fd, room, *size);
}

bool harness_mutator_take(struct harness_mutator *harness, struct input *mutant,
                          const struct mutator *mutator)
{
    uint32_t size = 0;
    for (; size == 0 && harness->mutants_owed > 0; harness->mutants_owed--) {
        if (!receive_mutant(harness, mutant->bytes, mutator->max_size, &size)) {
            note_death(harness);
            return false;
        }
        harness->has_answered = true;
        harness->deaths_in_a_row = 0;
    }
    if (size > 0)
        input_load(mutant, mutant->bytes, size, mutator);
    return size > 0;
}

void harness_mutator_apply(struct harness_mutator *harness, struct input *input,
                           const struct mutator *mutator)
{
    harness_mutator_ask(harness, input, mutator, 1);
    harness_mutator_take(harness, input, mutator);
}

bool harness_mutator_mutates(const struct harness_mutator *harness)
{
    return harness->kinds & HARNESS_MUTATES;
}

bool harness_mutator_uses_operators(const struct harness_mutator *harness)
{
    return harness->kinds & HARNESS_USES_OPERATORS;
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
