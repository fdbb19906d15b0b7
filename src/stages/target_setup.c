#include "stages/target_setup.h"

#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/numbers.h"
#include "config.h"
#include "corpus/tokens.h"
#include "feedback/objectives.h"

uint32_t target_seed_timeout_ms(const struct settings *settings)
{
    return settings->timeout.given ? settings->timeout.ms : SEED_TIMEOUT_MS;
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
    struct batch batch = { .timeout_ms = target_seed_timeout_ms(settings) };
    bool ok = find_typical_input(executor, queue, mutators, &batch, err);
    if (ok) {
        const struct run *typical = &batch.runs[batch.count - 1];
        ok = executor_check_input_file(executor, typical->input, typical->size, batch.timeout_ms,
                                       err);
    }
    batch_free(&batch);
    return ok;
}

struct executor *target_start(const struct settings *settings, struct store *store,
                              struct mutators *mutators, struct error *err)
{
    struct target_config config = settings->target;
    config.fallback_folder = store->output.path;
    struct executor *executor = executor_start(&config, err);
    if (!executor)
        return NULL;
    if (!check_input_file(executor, settings, &store->queue, mutators, err)) {
        executor_stop(executor);
        return NULL;
    }

    if (!settings->mutation.no_auto_dictionary) {
        const struct executor_status *status = executor_status(executor);
        dictionary_add_constants(&mutators->dictionary, status->tokens, status->tokens_size);
    }
    tokens_load(&store->output, &mutators->dictionary);
    return executor;
}

struct mpmab_config target_bandit_config(const struct settings *settings,
                                         const struct executor *executor)
{
    struct mpmab_config config = settings->bandit;
    combination wanted = config.objectives ? config.objectives : ALL_OBJECTIVES;
    config.speed = combination_of(OBJECTIVE_SPEED);
    config.objectives = wanted & objectives_available(executor_status(executor)->has_counters);
    if (config.objectives == 0)
        config.objectives = config.speed;
    if (config.objectives != wanted && !settings->target.uninstrumented)
        log_warning("The target has no objective counters, so speed alone is pursued. Build it "
                    "with MobFuzz's afl-clang-fast for the others.");

    /* Instances that work together try the combinations in different orders. */
    const char *instance = settings->sync.instance.name;
    if (instance && !settings->sync.instance.is_main)
        config.pioneer_seed = hash_bytes(instance, strlen(instance));
    return config;
}
