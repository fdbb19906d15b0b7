#include "campaign/target_setup.h"

#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/numbers.h"
#include "campaign/aiming.h"
#include "config.h"
#include "corpus/instances.h"
#include "corpus/tokens.h"
#include "feedback/objectives.h"

/* Seeds that are tried in search of one that ends normally, to test the input file with. */
#define SEEDS_TRIED_AS_TYPICAL 4u

uint32_t target_seed_timeout_ms(const struct settings *settings)
{
    if (settings->timeout.given)
        return settings->timeout.ms;
    return settings->seed_timeout_ms ? settings->seed_timeout_ms : SEED_TIMEOUT_MS;
}

static void add_processed(struct batch *batch, const struct mutators *mutators,
                          const uint8_t *input, size_t size)
{
    if (input && custom_mutators_post_process(&mutators->custom, &input, &size))
        batch_add(batch, input, size, 0);
}

/* Leaves an input that ends normally, if there is one among the first few, as the batch's last. */
static bool find_typical_input(struct executor *executor, struct queue *queue,
                               const struct mutators *mutators, struct batch *batch,
                               struct error *err)
{
    for (size_t i = 0; i < MIN(queue->count, SEEDS_TRIED_AS_TYPICAL); i++) {
        struct error unreadable;
        const uint8_t *input = queue_input(queue, queue->entries[i], &unreadable);
        add_processed(batch, mutators, input, queue->entries[i]->size);
        if (!executor_run(executor, batch, err))
            return false;
        if (batch->done > 0 && batch->runs[batch->done - 1].result.outcome == OUTCOME_OK)
            return true;
    }
    batch_add(batch, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED), 0);
    return true;
}

static bool check_input_file(struct executor *executor, const struct settings *settings,
                             struct queue *queue, const struct mutators *mutators,
                             struct error *err)
{
    struct batch batch = { .timeout_ms = target_seed_timeout_ms(settings), .is_check = true };
    bool ok = find_typical_input(executor, queue, mutators, &batch, err);
    if (ok) {
        const struct run *typical = &batch.runs[batch.count - 1];
        ok = executor_check_input_file(executor, typical->input, typical->size, batch.timeout_ms,
                                       err);
    }
    batch_free(&batch);
    return ok;
}

struct executor *target_start_build(const struct target_config *config,
                                    const struct settings *settings, struct queue *queue,
                                    const struct mutators *mutators, struct error *err)
{
    struct executor *executor = executor_start(config, err);
    if (!executor || config->reports_faults ||
        check_input_file(executor, settings, queue, mutators, err))
        return executor;
    executor_stop(executor);
    return NULL;
}

/* A command line that is typed into a file is one long argument. */
static void warn_of_typed_arguments(struct queue *queue)
{
    const char *typed = NULL;
    for (size_t i = 0; i < MIN(queue->count, SEEDS_TRIED_AS_TYPICAL); i++) {
        struct error unreadable;
        struct entry *seed = queue->entries[i];
        const uint8_t *input = queue_input(queue, seed, &unreadable);
        if (!input || memchr(input, '\0', seed->size))
            return;
        if (memchr(input, ' ', seed->size) || memchr(input, '\n', seed->size))
            typed = seed->name;
    }
    if (typed)
        log_warning("Test case '%s' is one argument, with its spaces and newlines. NULs separate "
                    "arguments, as in: printf '%%s\\0' -a -b >seed",
                    typed);
}

struct executor *target_start(const struct settings *settings, struct store *store,
                              struct mutators *mutators, struct error *err)
{
    struct target_config config = settings->target;
    config.fallback_folder = store->output.path;
    struct executor *executor = target_start_build(&config, settings, &store->queue, mutators, err);
    if (!executor)
        return NULL;

    if (config.input_kind == INPUT_ARGV)
        warn_of_typed_arguments(&store->queue);
    if (!settings->mutation.no_auto_dictionary) {
        const struct executor_status *status = executor_status(executor);
        dictionary_add_constants(&mutators->dictionary, status->tokens, status->tokens_size);
    }
    tokens_load(&store->output, &mutators->dictionary);
    mutators_add_harness(mutators, settings, executor_status(executor)->harness_mutators);
    return executor;
}

static bool may_clear_earlier_run(const struct settings *settings)
{
    struct error ignored;
    struct name_list instances = { 0 };
    bool resumes = strcmp(settings->input, "-") == 0 || settings->auto_resume;
    bool may_clear = !resumes && instances_find(settings->output, &instances, &ignored);
    name_list_free(&instances);
    return may_clear;
}

bool target_try(const struct settings *settings, struct error *err)
{
    if (!may_clear_earlier_run(settings) && objectives_list_is_built_in(settings->objectives) &&
        !settings->aims.is_given)
        return true;
    struct target_config config = settings->target;
    config.input_path = NULL; /* it may lie in a folder that is yet to be made */
    struct executor *executor = executor_start(&config, err);
    if (!executor)
        return false;

    /* Without a server, or with an early one, the program tells nothing until it is run. */
    struct batch batch = { .timeout_ms = target_seed_timeout_ms(settings) };
    if (executor_status(executor)->kind == EXECUTOR_EXEC || settings->aims.is_given)
        batch_add(&batch, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED), 0);
    struct aims aims = { 0 };
    bool ok = executor_run(executor, &batch, err) && aiming_find(&aims, settings, executor, err);
    aims_free(&aims);
    struct objective_names declared = executor_declared_objectives(executor);
    batch_free(&batch);
    executor_stop(executor);

    combination chosen;
    return ok && (objectives_list_is_built_in(settings->objectives) ||
                  objectives_choose(settings->objectives, &declared, &chosen, err));
}

bool target_choose_objectives(const struct settings *settings, struct executor *executor,
                              struct mpmab_config *config, struct error *err)
{
    config->speed = combination_of(OBJECTIVE_SPEED);
    struct objective_names declared = executor_declared_objectives(executor);
    if (!objectives_choose(settings->objectives, &declared, &config->objectives, err))
        return false;
    struct objective_names own = objectives_own();
    executor_pursue(executor, &own);

    if (!executor_status(executor)->has_counters && config->objectives != config->speed) {
        config->objectives = config->speed;
        if (!settings->target.uninstrumented)
            log_warning("The target has no objective counters, so speed alone is pursued. Build it "
                        "with MobFuzz's afl-clang-fast for the others.");
    }

    /* Instances that work together try the combinations in different orders. */
    const char *instance = settings->sync.instance.name;
    if (instance && !settings->sync.instance.is_main)
        config->pioneer_seed = hash_bytes(instance, strlen(instance));
    return true;
}
