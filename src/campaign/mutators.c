#include "campaign/mutators.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "mutate/dictionary_file.h"

bool mutators_open(struct mutators *mutators, const struct mutation_settings *settings,
                   enum input_kind kind, struct rng *rng, struct error *err)
{
    *mutators = (struct mutators){ .original.bytes = memory_alloc(INPUT_MAX_BYTES, 1),
                                   .mutant.bytes = memory_alloc(INPUT_MAX_BYTES, 1) };
    havoc_init(&mutators->havoc, &(struct mutator){ .rng = rng,
                                                    .dictionary = &mutators->dictionary,
                                                    .separator = message_separator(kind),
                                                    .min_size = settings->min_bytes,
                                                    .max_size = settings->max_bytes });

    for (size_t i = 0; i < settings->dictionaries.count; i++)
        if (!dictionary_load(&mutators->dictionary, settings->dictionaries.paths[i], err))
            return false;
    if (settings->post_library &&
        !post_library_open(&mutators->post_library, settings->post_library, err))
        return false;
    return !settings->custom_libraries ||
           custom_mutators_open(&mutators->custom, settings->custom_libraries,
                                (uint32_t)rng_next(rng), err);
}

void mutators_add_harness(struct mutators *mutators, const struct settings *settings,
                          uint32_t kinds)
{
    enum harness_mutator_use use = settings->mutation.harness_mutator;
    if (!kinds || use == HARNESS_MUTATOR_OFF)
        return;
    mutators->harness = harness_mutator_open(&settings->target, kinds);
    bool mutates = harness_mutator_mutates(mutators->harness);
    mutators->has_only_harness = mutates && use == HARNESS_MUTATOR_ONLY;
    log_success("Using the harness's %s.",
                mutates ? "LLVMFuzzerCustomMutator" : "LLVMFuzzerCustomCrossOver");
}

bool mutators_check_harness(struct mutators *mutators, struct error *err)
{
    if (harness_mutator_check(mutators->harness, err))
        return true;
    if (mutators->has_only_harness)
        return false;
    log_warning("Going on without the harness's mutator: %s.", err->cause);
    harness_mutator_close(mutators->harness);
    mutators->harness = NULL;
    return true;
}

void mutators_close(struct mutators *mutators)
{
    harness_mutator_close(mutators->harness);
    custom_mutators_close(&mutators->custom);
    post_library_close(&mutators->post_library);
    dictionary_free(&mutators->dictionary);
    free(mutators->original.bytes);
    free(mutators->mutant.bytes);
}

static char *path_of(const struct queue *queue, const struct entry *entry)
{
    return entry ? output_path(queue->output, "queue/%s", entry->name) : NULL;
}

static void read_again(struct queue *queue, struct entry *entry, const char *path)
{
    struct error err;
    size_t size = 0;
    uint8_t *bytes = file_read(path, INPUT_MAX_BYTES, &size, &err);
    if (!bytes || (size > 0 && !queue_replace_input(queue, entry, bytes, size, &err)))
        log_warning("Ignoring a custom mutator's change to an entry: %s", err.cause);
    free(bytes);
}

void mutators_announce(const struct mutators *mutators, struct queue *queue, struct entry *entry,
                       const struct entry *parent)
{
    if (mutators->custom.count == 0)
        return;
    char *path = path_of(queue, entry);
    char *parent_path = path_of(queue, parent);
    if (custom_mutators_queue_new_entry(&mutators->custom, path, parent_path))
        read_again(queue, entry, path);
    free(path);
    free(parent_path);
}

bool mutators_accept(const struct mutators *mutators, const struct queue *queue,
                     const struct entry *entry)
{
    if (mutators->custom.count == 0)
        return true;
    char *path = path_of(queue, entry);
    bool accepted = custom_mutators_queue_get(&mutators->custom, path);
    free(path);
    return accepted;
}
