/* What the status screen says: each figure in words, and whether it needs attention. */
#ifndef MOBFUZZ_REPORT_FIGURES_H
#define MOBFUZZ_REPORT_FIGURES_H

#include "report/canvas.h"
#include "report/status.h"

struct figure {
    struct words words;
    enum style style;
};

typedef struct figure figure_maker(const struct status *status);

figure_maker figure_run_time, figure_last_find, figure_last_crash, figure_last_hang;
figure_maker figure_queue, figure_crashes, figure_hangs, figure_cycles;
figure_maker figure_speed, figure_runs, figure_entry, figure_stage;
figure_maker figure_edges, figure_stability, figure_favoured, figure_finds;
figure_maker figure_round, figure_nic, figure_executor, figure_limits;

/* An objective's value in the round so far, and its record. */
struct figure figure_objective(const struct status *status, unsigned objective);
struct figure figure_record(const struct status *status, unsigned objective);

#endif
