/* What the user sees of a -j team: one screen, or plain lines, for all its members. */
#ifndef MOBFUZZ_REPORT_TEAM_VIEW_H
#define MOBFUZZ_REPORT_TEAM_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config.h"
#include "report/canvas.h"
#include "report/status.h"

/* In memory that the member shares with the team's leader. It is only shown, so nothing guards
 * against reading it half-way through an update. */
struct member_figures {
    /* The member's. */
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

    /* The leader's. */
    char name[INSTANCE_NAME_MAX + 1];
    bool is_running;
    uint64_t restarts;
};

void member_figures_update(struct member_figures *member, const struct status *status);

struct team_view {
    const struct settings *settings;
    const struct member_figures *members;
    size_t count;
    uint64_t elapsed_ms;
};

/* The subject is a struct team_view. Members that do not fit the window are only counted. */
void team_view_paint(struct canvas *canvas, const void *subject, const char *warning);

void team_view_log_status(const struct team_view *view);
void team_view_log_summary(const struct team_view *view);

#endif
