/* The parts of one campaign, which start_up.h opens, and its end. Stages do not see this: they have
 * runner.h.
 *
 * A failure sticks. It is left in *err, nothing more is run, and campaign_is_finished says so. So
 * errors need not be passed up. */
#ifndef MOBFUZZ_CAMPAIGN_CAMPAIGN_H
#define MOBFUZZ_CAMPAIGN_CAMPAIGN_H

#include <stdbool.h>
#include <stdint.h>

#include "campaign/clock.h"
#include "campaign/faults.h"
#include "campaign/mutators.h"
#include "campaign/store.h"
#include "campaign/totals.h"
#include "graph/aims.h"
#include "search/search.h"

/* The stage that is running, or ran last. */
struct current_stage {
    struct stage_totals *totals;
    const char *step;    /* for the screen */
    struct entry *entry; /* the one being fuzzed, or NULL */
    uint64_t planned_runs;
    uint64_t runs;
    uint64_t runs_at_last_find;
    uint64_t started_ns;
    uint64_t deadline_ns;
};

struct ending {
    const char *reason; /* NULL while the campaign goes on */
    bool in_overtime;
    bool failed;
    uint64_t runs_left;
    uint64_t last_find_ns;
};

/* For a front end that hands on the results itself. All zero is none. */
struct observer {
    void *context;

    /* After a run's input has joined the queue. */
    void (*on_find)(void *context, struct entry *entry, const struct run *run,
                    const struct origin *origin);

    /* Takes every crash, in place of its confirming and saving, and every new hang. */
    void (*on_fault)(void *context, const struct run *run);
};

struct campaign {
    const struct settings *settings;
    struct error *err;
    struct rng rng; /* the source of all chance */
    struct campaign_clock clock;
    struct mutators mutators;
    struct store store;
    struct executor *executor;
    struct sanitizer_builds *sanitizer_builds; /* NULL if there are none */
    struct feedback feedback;
    struct aims aims;
    struct faults faults;
    struct search *search;
    struct totals totals;
    struct current_stage stage;
    struct ending ending;
    struct observer observer;
    int core; /* as host_prepare returned it */
    bool seeds_have_run;
};

/* Takes the result of a call that was given campaign->err, and returns it. False is a failure. */
bool campaign_check(struct campaign *campaign, bool ok);

/* Ends the campaign if the condition holds. The reason completes "stopped because". */
void campaign_finish_if(struct campaign *campaign, bool condition, const char *reason);

/* After a failure, a stop signal or a limit. */
static inline bool campaign_is_finished(const struct campaign *campaign)
{
    return campaign->ending.reason && !campaign->ending.in_overtime;
}

/* Looks at the stop signal and the limits. */
void campaign_check_limits(struct campaign *campaign);

/* For work that led to no run, as when a user's library refuses everything. Rounds and limits must
 * come to an end all the same. */
void campaign_idle(struct campaign *campaign);

/* The entry that the search chooses. NULL if it is passed over, or if the campaign is finished. */
struct entry *campaign_begin_visit(struct campaign *campaign);

/* Takes what the visit's energy was spent on. */
void campaign_end_visit(struct campaign *campaign, struct budget spent);

/* Under --fail-on-crash, an earlier run's crash counts too if it still crashes the program. */
int campaign_exit_status(const struct campaign *campaign);

#endif
