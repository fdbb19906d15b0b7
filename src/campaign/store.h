/* What a campaign keeps in its output folder, opened and closed together. */
#ifndef MOBFUZZ_CAMPAIGN_STORE_H
#define MOBFUZZ_CAMPAIGN_STORE_H

#include <stdbool.h>

#include "base/error.h"
#include "base/rng.h"
#include "corpus/findings.h"
#include "corpus/output.h"
#include "corpus/queue.h"
#include "settings/settings.h"

struct store {
    struct output output;
    struct queue queue;
    struct findings findings;
};

/* Takes the folder, and fills the queue with the seeds, which have yet to run. The store
 * must not move afterwards. On failure there is nothing to close. */
bool store_open(struct store *store, const struct settings *settings, struct rng *rng,
                struct error *err);
void store_close(struct store *store);

/* Fails as store_open would refuse the folder, but changes nothing. */
bool store_check(const struct settings *settings, struct error *err);

#endif
