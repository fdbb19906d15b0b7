/* All that the stages make mutants with: tokens, the operators, the user's libraries and the
 * harness's own mutator. */
#ifndef MOBFUZZ_CAMPAIGN_MUTATORS_H
#define MOBFUZZ_CAMPAIGN_MUTATORS_H

#include <stdbool.h>

#include "base/error.h"
#include "base/rng.h"
#include "corpus/queue.h"
#include "mutate/custom_mutator.h"
#include "mutate/dictionary.h"
#include "mutate/harness_mutator.h"
#include "mutate/havoc.h"
#include "mutate/post_library.h"
#include "settings/settings.h"

struct mutators {
    struct dictionary dictionary;
    struct havoc havoc;
    struct post_library post_library;
    struct custom_mutators custom;
    struct harness_mutator *harness; /* NULL if there is none in use */
    bool has_only_harness;           /* our operators work only through LLVMFuzzerMutate */

    /* Each has room for INPUT_MAX_BYTES. */
    struct input original; /* the entry being fuzzed */
    struct input mutant;
};

/* Loads what the settings name. The mutators must not move afterwards, and rng must outlive them.
 * Close them even after a failure. */
bool mutators_open(struct mutators *mutators, const struct mutation_settings *settings,
                   enum input_kind kind, struct rng *rng, struct error *err);
void mutators_close(struct mutators *mutators);

/* Once the program has said which kinds it has, if any. */
void mutators_add_harness(struct mutators *mutators, const struct settings *settings,
                          uint32_t kinds);

/* A harness's mutator that keeps dying is given up, which is an error if it was the only one. */
bool mutators_check_harness(struct mutators *mutators, struct error *err);

/* Tells the custom mutators of a new entry, whose file they may rewrite. Parent may be NULL. */
void mutators_announce(const struct mutators *mutators, struct queue *queue, struct entry *entry,
                       const struct entry *parent);

/* False if a custom mutator wants no visit to this entry now. */
bool mutators_accept(const struct mutators *mutators, const struct queue *queue,
                     const struct entry *entry);

#endif
