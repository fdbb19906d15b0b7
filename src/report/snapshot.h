/* The campaign's figures at one moment: all that the screen and the statistics files know of it.
 * Start from all zero and fill in what there is. Strings need only last for the call; NULL is "".
 */
#ifndef MOBFUZZ_REPORT_SNAPSHOT_H
#define MOBFUZZ_REPORT_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/objective_set.h"
#include "search/strategy.h"

struct queue_figures {
    uint64_t total;
    uint64_t favoured;
    uint64_t pending; /* never fuzzed */
    uint64_t pending_favoured;
    uint64_t found;
    uint64_t imported;
    uint64_t variable;
    uint64_t pareto; /* on the front */
    uint64_t max_depth;
    uint64_t cycles_done;
    uint64_t cycles_without_finds;
    uint64_t current_id;
    uint64_t last_find_unix; /* 0 if there was none */
};

struct coverage_figures {
    uint64_t edges;
    uint64_t variable_edges;
    uint64_t map_edges;
};

struct fault_figures {
    uint64_t saved;
    uint64_t total;     /* runs that ended so, saved or not */
    uint64_t last_unix; /* of the last saved one; 0 if there was none */
};

struct stage_figures {
    const char *name; /* one lower-case word, which scripts may look for */
    uint64_t runs;
    uint64_t finds;
    uint64_t ms;
};

#define SNAPSHOT_MAX_STAGES 16

struct bandit_figures {
    enum policy policy;
    combination objectives;   /* in use */
    struct mpmab_round round; /* so far */
    uint64_t round_left_ms;
    uint64_t visits;
    uint64_t clamped_visits;

    /* The best of any queue entry, in the units of the objectives; 0 if unknown. */
    struct objective_values records;
};

struct nic_figures {
    bool enabled;
    uint64_t starts;
    uint64_t runs;
    uint64_t finds;
    uint64_t front_entries;
};

struct target_figures {
    const char *executor;
    const char *executor_reason;
    bool has_counters;
    bool is_persistent;
    bool is_deferred;
    uint64_t restarts;
    uint64_t timeout_ms;
    uint64_t slowest_run_ms;
};

struct snapshot {
    uint64_t earlier_run_time_ms; /* of the runs that this one resumes */
    uint64_t runs;                /* theirs included */
    uint64_t runs_since_crash;

    const char *stage; /* what is going on now */
    uint64_t stage_done;
    uint64_t stage_total; /* 0 if unknown */
    struct stage_figures stages[SNAPSHOT_MAX_STAGES];
    size_t stage_count;

    struct queue_figures queue;
    struct coverage_figures coverage;
    struct fault_figures crashes;
    struct fault_figures hangs;
    uint64_t unconfirmed_crashes; /* saved apart, as they did not repeat in a fresh process */
    uint64_t aims_total;
    uint64_t aims_reached;
    struct bandit_figures bandit;
    struct nic_figures nic;
    struct target_figures target;
};

#endif
