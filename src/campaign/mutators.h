/* All that the stages make mutants with: tokens, the operators, and the user's libraries. */
#ifndef MOBFUZZ_CAMPAIGN_MUTATORS_H
#define MOBFUZZ_CAMPAIGN_MUTATORS_H

#include <stdbool.h>

#include "base/error.h"
#include "base/rng.h"
#include "corpus/queue.h"
#include "mutate/custom_mutator.h"
#include "mutate/dictionary.h"
#include "mutate/havoc.h"
#include "mutate/post_library.h"
#include "settings/settings.h"

struct mutators {
    struct dictionary dictionary;
    struct havoc havoc;
    struct post_library post_library;
    struct custom_mutators custom;

    /* Each has room for INPUT_MAX_BYTES. */
    struct input original; /* the entry being fuzzed */
    struct input mutant;
};

/* Loads what the settings name. The mutators must not move afterwards, and rng must outlive them.
 * Close them even after a failure. */
bool mutators_open(struct mutators *mutators, const struct mutation_settings *settings,
                   struct rng *rng, struct error *err);
void mutators_close(struct mutators *mutators);

/* Tells the custom mutators of a new entry, whose file they may rewrite. Parent may be NULL. */
void mutators_announce(const struct mutators *mutators, struct queue *queue, struct entry *entry,
                       const struct entry *parent);

/* False if a custom mutator wants no visit to this entry now. */
bool mutators_accept(const struct mutators *mutators, const struct queue *queue,
                     const struct entry *entry);

#endif
