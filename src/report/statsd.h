/* Sends statistics to a StatsD server, under AFL++'s names. A campaign outlives its dashboard, so
 * any failure is one warning. */
#ifndef MOBFUZZ_REPORT_STATSD_H
#define MOBFUZZ_REPORT_STATSD_H

#include <stdbool.h>

#include "report/status.h"

#define STATSD_PERIOD_MS 1000

/* All zero sends nothing. */
struct statsd {
    const struct tag_form *tags; /* NULL unless it is open */
    int socket;
    bool has_warned;
};

void statsd_open(struct statsd *statsd, const struct statsd_settings *settings);
void statsd_close(struct statsd *statsd);

/* One datagram. It never waits. */
void statsd_send(struct statsd *statsd, const struct status *status);

#endif
