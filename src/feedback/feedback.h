/* Is this run worth keeping? It is if it reaches a new edge or hit-count bucket, or sets a record
 * of an objective, at one site or in all. This module is the only writer of struct seen. */
#ifndef MOBFUZZ_FEEDBACK_FEEDBACK_H
#define MOBFUZZ_FEEDBACK_FEEDBACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/objective_set.h"
#include "base/run.h"
#include "protocol/seen.h"

enum keep_reason {
    KEEP_EDGE = 1 << 0,   /* AFL's +cov */
    KEEP_BUCKET = 1 << 1, /* a known edge, hit a new number of times */
    KEEP_SITE = 1 << 2,
    KEEP_RECORD = 1 << 3,
};

/* What a run was the first to do. A plain value, which is all zero if it did nothing new. */
struct novelty {
    unsigned reasons;
    uint32_t new_edges;     /* for KEEP_EDGE */
    combination sites;      /* for KEEP_SITE: the objectives */
    combination records;    /* for KEEP_RECORD, likewise */
    uint32_t followed_site; /* 1 + site * OBJECTIVE_MAX + objective, if that follows its sites */
    float doublings;        /* by which it has raised the highest values of the objectives in use */

    uint32_t first_gain; /* in the feedback's log */
    uint32_t gain_count;
};

/* A cell that was new: an edge's, or that of an objective's site. */
struct gain {
    uint32_t cell;
    bool is_edge;
    uint8_t objective;
};

/* Read it freely; change it only by the functions. */
struct feedback {
    uint32_t edges_found;
    uint32_t unstable_edges;
    uint64_t edge_changes;           /* rises whenever the bitmap may have changed */
    struct objective_values records; /* the best of every run, kept or not */

    combination objectives; /* in use */
    struct seen *seen;
    uint8_t *site_scores[OBJECTIVE_MAX]; /* within seen; NULL unless watched */
    uint32_t edge_limit;                 /* no edge from this one on has been seen */
    uint8_t *unstable;                   /* a flag per edge */

    /* Each cell can be a gain only so many times, so the log is bounded by the program's size. */
    struct gain *gains;
    size_t gain_count;
    size_t gain_capacity;
};

/* Takes a zeroed seen, and makes it watch what the objectives in use need. */
void feedback_init(struct feedback *feedback, struct seen *seen, combination objectives);
void feedback_free(struct feedback *feedback);

/* Where an objective has records by site, the runs that raise only its sum are kept if this is
 * called before the first run. */
void feedback_watch_sums(struct feedback *feedback);

/* Adds the run to what has been seen and to the records. Give it every run that ended as the
 * campaign wants: normally, or in a crash under -C. A timeout earns nothing. Costs a few
 * nanoseconds for a run without a trace. */
struct novelty feedback_evaluate(struct feedback *feedback, const struct run_result *run);

/* The objectives in which the run would set a record of a kind that takes time. */
combination feedback_slow_records(const struct feedback *feedback, const struct run_result *run);

/* True if this run, which has a trace, also does all that the novelty was given for. */
bool feedback_still_holds(const struct feedback *feedback, const struct novelty *novelty,
                          const struct run_result *run);

/* Takes the edges of two runs of one input, and returns true if they differ. An edge that differs
 * is unstable from then on, and no hit count of it is new. */
bool feedback_mark_unstable(struct feedback *feedback, struct trace first, struct trace second);

/* AFL's fuzz_bitmap: all ones, less the bit of each bucket seen. Edge n is at byte
 * n % AFL_MAP_BYTES. */
void feedback_export_bitmap(const struct feedback *feedback, uint8_t bitmap[AFL_MAP_BYTES]);

/* For -B. In a map of more than AFL_MAP_BYTES edges, a byte stands for all that fold onto it. */
void feedback_import_bitmap(struct feedback *feedback, const uint8_t bitmap[AFL_MAP_BYTES],
                            uint32_t map_edges);

#endif
