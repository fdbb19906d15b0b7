/* What every report is made from: a snapshot, and what the clock and the process add to it. */
#ifndef MOBFUZZ_REPORT_STATUS_H
#define MOBFUZZ_REPORT_STATUS_H

#include <stdint.h>

#include "report/snapshot.h"
#include "report/words.h"
#include "settings/settings.h"

/* Below this many runs per second, or this stability, the screen and afl-report draw attention. */
#define REPORT_SLOW_SPEED       100
#define REPORT_UNSTABLE_PERCENT 90

struct status {
    struct snapshot now; /* with no NULL among its strings */
    const struct settings *settings;
    const char *folder;
    int core; /* negative if none */

    uint64_t pid;
    uint64_t started_unix; /* of this process */
    uint64_t now_unix;
    uint64_t run_time_ms;   /* of the whole campaign */
    double runs_per_second; /* over the last few seconds */
    uint64_t peak_rss_mib;  /* of the targets that have ended */
};

double status_coverage_percent(const struct status *status);
double status_stability_percent(const struct status *status);

/* An objective's record as a whole number, with its key in the files. For speed that is the least
 * work of a run, and not its inverse. */
uint64_t status_record(const struct status *status, unsigned objective);
struct words status_record_key(unsigned objective);

/* True for the usual objectives, and for others that are in use. */
bool status_shows(const struct status *status, unsigned objective);

/* The recent rate of a growing count. */
struct speedometer {
    uint64_t last_count;
    uint64_t last_ms;
    double recent_count; /* these two fade together */
    double recent_ms;
};

/* Returns the count per second. */
double speedometer_read(struct speedometer *meter, uint64_t count, uint64_t now_ms);

#endif
