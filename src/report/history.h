/* The campaign over time: plot_data, with exactly AFL 2.57b's columns, and rounds.csv. */
#ifndef MOBFUZZ_REPORT_HISTORY_H
#define MOBFUZZ_REPORT_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "report/series.h"
#include "report/status.h"

/* All zero is closed. */
struct history {
    struct series plot;
    struct series rounds;
    struct words plotted_counters; /* of plot_data's last row */
    uint64_t plotted_ms;
    uint64_t found_before_round;
};

/* Close it after a failure too. */
bool history_open(struct history *history, const struct status *status, struct error *err);
void history_close(struct history *history);

/* True if a counter has changed since the last row of plot_data, or that row is old. */
bool history_has_news(const struct history *history, const struct status *status);
bool history_plot(struct history *history, const struct status *status, struct error *err);

bool history_add_round(struct history *history, const struct mpmab_round *round, bool starts_nic,
                       const struct status *status, struct error *err);

#endif
