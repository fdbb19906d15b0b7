#include "report/lines.h"

#include "base/log.h"
#include "base/numbers.h"
#include "feedback/objectives.h"
#include "report/figures.h"

/* Without a terminal, the gap between status lines is this part of the time so far, within these
 * bounds: about 55 lines in the first hour, then six an hour. */
#define REPORT_LINE_GAP_DIVISOR 10
#define REPORT_LINE_GAP_MIN_MS  5000
#define REPORT_LINE_GAP_MAX_MS  600000

void lines_log_status(const struct status *status)
{
    const struct snapshot *now = &status->now;
    log_step("%s: %s runs (%s/s), %s, %s in the queue, %s, %s; round %s, %s",
             words_duration(status->run_time_ms).text, words_count(now->runs).text,
             words_real(status->runs_per_second).text,
             words_amount(now->coverage.edges, "edge", "edges").text,
             words_count(now->queue.total).text,
             words_amount(now->crashes.saved, "crash", "crashes").text,
             words_amount(now->hangs.saved, "hang", "hangs").text,
             words_count(now->bandit.round.number).text,
             combination_name(now->bandit.round.played).text);
}

uint64_t lines_gap_ms(uint64_t elapsed_ms)
{
    return CLAMP(elapsed_ms / REPORT_LINE_GAP_DIVISOR, REPORT_LINE_GAP_MIN_MS,
                 REPORT_LINE_GAP_MAX_MS);
}

static void log_records(const struct status *status)
{
    struct words list = { "" };
    for (unsigned i = 0; i < objective_count(); i++)
        if (i != OBJECTIVE_SPEED && combination_has(status->now.bandit.objectives, i))
            list = words_format("%s%s%s %s", list.text, list.text[0] ? ", " : "",
                                objective_at(i)->name, figure_record(status, i).words.text);
    if (list.text[0])
        log_success("Records: %s.", list.text);
}

static void log_findings(const struct status *status)
{
    const struct snapshot *now = &status->now;
    if (now->crashes.saved > 0)
        log_success("%s in %s/crashes", words_amount(now->crashes.saved, "crash", "crashes").text,
                    status->folder);
    if (now->unconfirmed_crashes > 0)
        log_success("%s in %s/unconfirmed did not repeat in a fresh process.",
                    words_amount(now->unconfirmed_crashes, "other crash", "other crashes").text,
                    status->folder);
    if (now->crashes.saved + now->unconfirmed_crashes > 0)
        log_success("To sort them into bugs: afl-triage %s", status->folder);
    if (now->hangs.saved > 0)
        log_success("%s in %s/hangs", words_amount(now->hangs.saved, "hang", "hangs").text,
                    status->folder);
    if (now->crashes.saved + now->hangs.saved + now->unconfirmed_crashes == 0)
        log_success("No crashes and no hangs.");
}

void lines_log_summary(const struct status *status, const char *reason)
{
    const struct snapshot *now = &status->now;
    double mean_speed = 1000 * (double)now->runs / (double)MAX(status->run_time_ms, 1);
    log_success("Stopped after %s: %s.", words_duration(status->run_time_ms).text, reason);
    log_success("%s runs (%s/s, executor %s), %s, %s in the queue.", words_count(now->runs).text,
                words_real(mean_speed).text, now->target.executor,
                words_amount(now->coverage.edges, "edge", "edges").text,
                words_count(now->queue.total).text);
    log_records(status);
    log_findings(status);
}
