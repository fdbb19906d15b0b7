#include "tools/blockers/experiment.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/numbers.h"

/* A longer example is changed in this many parts. */
#define PARTS_MAX 256u

struct experiment {
    struct blockers *blockers;
    struct blocker *blocker;
    uint8_t *input;
    size_t size;
};

/* The fingerprint is all zero if the run did not get there. */
static bool observe(const struct experiment *experiment, struct fingerprint *seen,
                    struct error *err)
{
    struct blockers *blockers = experiment->blockers;
    struct blocker *blocker = experiment->blocker;
    struct batch batch = { 0 };
    batch_add(&batch, experiment->input, experiment->size, 0);
    bool ok = replay_batch(&blockers->replay, &batch, err);
    const struct run_result *result = &batch.runs[0].result;
    node_set_clear(&blockers->scratch);
    if (ok)
        graph_add_reached(&blockers->graph, result->edges, &blockers->scratch);
    for (uint32_t i = 0; blockers->scratch.has[blocker->way->from] && i < result->comparisons.count;
         i++)
        values_add(&blocker->values, blocker->way, &result->comparisons.items[i]);
    *seen = values_end_run(&blocker->values);
    batch_free(&batch);
    return ok;
}

/* The lowest bit, which mostly leaves a digit a digit and a length believable. */
static void flip(const struct experiment *experiment, struct stretch part)
{
    for (size_t i = part.first; i <= part.last; i++)
        experiment->input[i] ^= 1;
}

static void note_deciding(struct blocker *blocker, struct stretch part, bool follows_another)
{
    blocker->stretch_count += !follows_another;
    if (blocker->stretch_count > NAMED_STRETCHES)
        return;
    struct stretch *stretch = &blocker->deciding_bytes[blocker->stretch_count - 1];
    *stretch = (struct stretch){ follows_another ? stretch->first : part.first, part.last };
}

static bool change_parts(const struct experiment *experiment, struct fingerprint usual,
                         struct error *err)
{
    size_t parts = MIN(experiment->size, PARTS_MAX);
    bool last_decides = false;
    for (size_t i = 0; i < parts; i++) {
        struct stretch part = { experiment->size * i / parts,
                                experiment->size * (i + 1) / parts - 1 };
        struct fingerprint seen;
        flip(experiment, part);
        if (!observe(experiment, &seen, err))
            return false;
        flip(experiment, part);
        bool decides = seen.least && fingerprints_differ(seen, usual);
        if (decides)
            note_deciding(experiment->blocker, part, last_decides);
        last_decides = decides;
    }
    return true;
}

bool experiment_on(struct blockers *blockers, struct blocker *blocker, bool *is_steady,
                   struct error *err)
{
    const char *path = blockers->entries.files[blockers->visits[blocker->way->from].example].path;
    struct experiment experiment = { .blockers = blockers, .blocker = blocker };
    experiment.input = file_read(path, RUN_MAX_INPUT_BYTES, &experiment.size, err);
    struct fingerprint usual;
    struct fingerprint again;
    bool ok =
        experiment.input && observe(&experiment, &usual, err) && observe(&experiment, &again, err);
    *is_steady = ok && !fingerprints_differ(usual, again);
    ok = ok && (!*is_steady || change_parts(&experiment, usual, err));
    free(experiment.input);
    return ok;
}
