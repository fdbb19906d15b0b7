/* Tells the user and their scripts how the campaign is going: the status screen or plain lines,
 * fuzzer_stats, plot_data and rounds.csv. docs/statistics.md describes them. All times here are
 * real ones, read from the clock.
 *
 *     report_create, first of all
 *     report_start, once the seeds have run
 *     while fuzzing: if (report_is_due) report_update; report_round after each round
 *     report_finish, also after an error; report_destroy
 */
#ifndef MOBFUZZ_REPORT_REPORT_H
#define MOBFUZZ_REPORT_REPORT_H

#include <stdbool.h>

#include "base/error.h"
#include "report/snapshot.h"
#include "report/supervisor_view.h"
#include "settings/settings.h"

/* The screen is redrawn, and the other reports are looked at, five times a second as in AFL. */
#define REPORT_TICK_MS 200

struct report;

/* Sends the log to standard output, in a way that keeps messages and the screen from overwriting
 * each other. Anything may be logged at any time. An instance under -j gives its place among the
 * supervisor's figures, and then leaves the log and the screen alone; anyone else gives NULL. */
struct report *report_create(struct instance_figures *shared);
void report_destroy(struct report *report);

/* For the supervisor, which draws a screen of its own and never starts its report. */
struct terminal *report_terminal(struct report *report);

/* Writes the first statistics into the instance's folder, and shows the screen. settings and folder
 * must outlive the report. core is what host_prepare returned. */
bool report_start(struct report *report, const struct settings *settings, const char *folder,
                  int core, const struct snapshot *now, struct error *err);

/* True a few times a second, and never before report_start. Costs one reading of the clock. */
bool report_is_due(const struct report *report);

/* True if the next update will write the statistics. */
bool report_files_are_due(const struct report *report);

/* Redraws, and writes whichever files are due. */
bool report_update(struct report *report, const struct snapshot *now, struct error *err);

/* Adds the round that has just ended to rounds.csv. */
bool report_round(struct report *report, const struct mpmab_round *round, bool starts_nic,
                  const struct snapshot *now, struct error *err);

/* Writes the last statistics and a summary, with the reason in a few words, such as "the time limit
 * was reached". Call it after executor_stop, for the target's peak memory. Does nothing unless
 * report_start has succeeded. */
bool report_finish(struct report *report, const struct snapshot *now, const char *reason,
                   struct error *err);

#endif
