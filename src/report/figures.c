#include "report/figures.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "feedback/objectives.h"

static struct figure plain(struct words words)
{
    return (struct figure){ words, STYLE_PLAIN };
}

static struct figure faint(const char *text)
{
    return (struct figure){ words_format("%s", text), STYLE_FAINT };
}

static struct figure marked_if(bool condition, enum style style, struct words words)
{
    return (struct figure){ words, condition ? style : STYLE_PLAIN };
}

static struct figure time_since(const struct status *status, uint64_t then_unix)
{
    if (then_unix == 0)
        return faint("none yet");
    uint64_t seconds = status->now_unix - MIN(then_unix, status->now_unix);
    return plain(words_format("%s ago", words_duration(seconds * 1000).text));
}

static bool is_blind(const struct status *status)
{
    return status->settings->target.uninstrumented;
}

struct figure figure_run_time(const struct status *status)
{
    return plain(words_duration(status->run_time_ms));
}

struct figure figure_last_find(const struct status *status)
{
    if (is_blind(status))
        return faint("none under -n");
    return time_since(status, status->now.queue.last_find_unix);
}

struct figure figure_last_crash(const struct status *status)
{
    return time_since(status, status->now.crashes.last_unix);
}

struct figure figure_last_hang(const struct status *status)
{
    return time_since(status, status->now.hangs.last_unix);
}

struct figure figure_queue(const struct status *status)
{
    const struct queue_figures *queue = &status->now.queue;
    return plain(words_format("%s (%s unfuzzed)", words_count(queue->total).text,
                              words_brief(queue->pending).text));
}

struct figure figure_crashes(const struct status *status)
{
    const struct fault_figures *crashes = &status->now.crashes;
    uint64_t unconfirmed = status->now.unconfirmed_crashes;
    if (unconfirmed > 0)
        return (struct figure){ words_format("%s + %s unconfirmed",
                                             words_count(crashes->saved).text,
                                             words_brief(unconfirmed).text),
                                crashes->saved > 0 ? STYLE_ALARM : STYLE_CAUTION };
    if (crashes->saved == 0 && crashes->total == 0)
        return plain(words_count(0));
    return marked_if(crashes->saved > 0, STYLE_ALARM,
                     words_format("%s saved (%s seen)", words_count(crashes->saved).text,
                                  words_brief(MAX(crashes->total, crashes->saved)).text));
}

struct figure figure_hangs(const struct status *status)
{
    const struct fault_figures *hangs = &status->now.hangs;
    if (hangs->saved == 0 && hangs->total == 0)
        return plain(words_count(0));
    return marked_if(hangs->saved > 0, STYLE_CAUTION,
                     words_format("%s saved (%s timeout%s)", words_count(hangs->saved).text,
                                  words_brief(hangs->total).text, hangs->total == 1 ? "" : "s"));
}

struct figure figure_cycles(const struct status *status)
{
    return plain(words_count(status->now.queue.cycles_done));
}

struct figure figure_speed(const struct status *status)
{
    bool is_slow = status->runs_per_second < REPORT_SLOW_SPEED;
    return (struct figure){ words_format("%s runs/s%s", words_real(status->runs_per_second).text,
                                         is_slow ? " (slow)" : ""),
                            is_slow ? STYLE_CAUTION : STYLE_STRONG };
}

struct figure figure_runs(const struct status *status)
{
    return plain(words_count(status->now.runs));
}

struct figure figure_entry(const struct status *status)
{
    return plain(words_format("id:%06" PRIu64, status->now.queue.current_id));
}

struct figure figure_stage(const struct status *status)
{
    const struct snapshot *now = &status->now;
    if (now->stage_total == 0)
        return plain(words_format("%s", now->stage));
    double done = (double)MIN(now->stage_done, now->stage_total) / (double)now->stage_total;
    return plain(words_format("%s, %.0f%% of %s", now->stage, 100 * done,
                              words_brief(now->stage_total).text));
}

struct figure figure_edges(const struct status *status)
{
    const struct coverage_figures *coverage = &status->now.coverage;
    if (is_blind(status))
        return faint("not measured");
    return (struct figure){ words_format("%s of %s (%.1f%%)", words_count(coverage->edges).text,
                                         words_brief(coverage->map_edges).text,
                                         status_coverage_percent(status)),
                            STYLE_STRONG };
}

struct figure figure_stability(const struct status *status)
{
    double percent = status_stability_percent(status);
    if (is_blind(status))
        return faint("not measured");
    return marked_if(percent < REPORT_UNSTABLE_PERCENT, STYLE_CAUTION,
                     words_format("%.2f%%", percent));
}

struct figure figure_favoured(const struct status *status)
{
    const struct queue_figures *queue = &status->now.queue;
    return plain(words_format("%s (%s unfuzzed)", words_count(queue->favoured).text,
                              words_brief(queue->pending_favoured).text));
}

struct figure figure_finds(const struct status *status)
{
    const struct queue_figures *queue = &status->now.queue;
    if (queue->imported > 0)
        return plain(words_format("%s + %s imported", words_count(queue->found).text,
                                  words_brief(queue->imported).text));
    return plain(words_format("%s, up to depth %s", words_count(queue->found).text,
                              words_brief(queue->max_depth).text));
}

struct figure figure_round(const struct status *status)
{
    const struct bandit_figures *bandit = &status->now.bandit;
    return plain(words_format("%s: %.100s, %s left", words_count(bandit->round.number).text,
                              combination_name(bandit->round.played).text,
                              words_duration(bandit->round_left_ms + 999).text));
}

struct figure figure_nic(const struct status *status)
{
    const struct nic_figures *nic = &status->now.nic;
    if (!nic->enabled)
        return faint("off");
    if (nic->starts == 0)
        return faint("starts when an objective drops");
    return plain(
        words_format("%s, %s in %s runs", words_amount(nic->starts, "start", "starts").text,
                     words_amount(nic->finds, "find", "finds").text, words_brief(nic->runs).text));
}

struct figure figure_executor(const struct status *status)
{
    const struct target_figures *target = &status->now.target;
    if (target->executor_reason[0])
        return plain(words_format("%s: %s", target->executor, target->executor_reason));
    return plain(words_format("%s", target->executor));
}

struct figure figure_limits(const struct status *status)
{
    const struct target_figures *target = &status->now.target;
    struct words restarts = words_amount(target->restarts, "restart", "restarts");
    return plain(words_format("timeout %s ms%s%s", words_count(target->timeout_ms).text,
                              target->restarts > 0 ? ", " : "",
                              target->restarts > 0 ? restarts.text : ""));
}

static struct words with_unit(struct words amount, unsigned objective)
{
    const char *unit = objective_at(objective)->unit;
    return words_format("%s%s%s", amount.text, *unit ? " " : "", unit);
}

struct figure figure_objective(const struct status *status, unsigned objective)
{

    const struct bandit_figures *bandit = &status->now.bandit;
    if (objective != OBJECTIVE_SPEED && !status->now.target.has_counters)
        return faint("needs a MobFuzz build");
    if (!combination_has(bandit->objectives, objective))
        return faint("not in use");

    struct words words =
        objective == OBJECTIVE_SPEED
            ? words_format("%s runs/s", words_real(bandit->round.runs_per_second).text)
            : with_unit(words_real(bandit->round.values.value[objective]), objective);
    return marked_if(combination_has(bandit->round.played, objective), STYLE_STRONG, words);
}

struct figure figure_record(const struct status *status, unsigned objective)
{
    uint64_t record = status_record(status, objective);
    bool is_measured = objective != OBJECTIVE_SPEED ? status->now.target.has_counters : record > 0;
    if (!is_measured)
        return faint("none");
    if (objective != OBJECTIVE_SPEED)
        return plain(with_unit(words_count(record), objective));
    if (status->now.target.has_counters)
        return plain(words_amount(record, "step a run", "steps a run"));
    return plain(words_format("%s us a run", words_real((double)record / NS_PER_US).text));
}
