/* What the user sees of -j: one screen, or plain lines, for all the instances. */
#ifndef MOBFUZZ_REPORT_SUPERVISOR_VIEW_H
#define MOBFUZZ_REPORT_SUPERVISOR_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "report/canvas.h"
#include "report/status.h"

/* In memory that the instance shares with the supervisor. It is only shown, so nothing guards
 * against reading it half-way through an update. */
struct instance_figures {
    /* The instance's. */
    bool has_started;
    char executor[16];
    struct words combination;
    double runs_per_second;
    uint64_t runs;
    uint64_t edges;
    uint64_t queue;
    uint64_t imported;
    uint64_t crashes;
    uint64_t hangs;

    /* The supervisor's. */
    char name[INSTANCE_NAME_MAX + 1];
    bool is_running;
    uint64_t restarts;
};

void instance_figures_update(struct instance_figures *instance, const struct status *status);

struct supervisor_view {
    const struct settings *settings;
    const struct instance_figures *instances;
    size_t count;
    uint64_t elapsed_ms;
};

/* The subject is a struct supervisor_view. Instances that do not fit the window are only counted.
 */
void supervisor_view_paint(struct canvas *canvas, const void *subject, const char *warning);

void supervisor_view_log_status(const struct supervisor_view *view);
void supervisor_view_log_summary(const struct supervisor_view *view);

#endif
