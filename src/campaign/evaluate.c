#include "campaign/evaluate.h"

#include "base/numbers.h"
#include "campaign/reproducer.h"
#include "feedback/objectives.h"

/* The limit for a slow record's mutants, as a multiple of its own time: room to double. */
#define SLOW_TIMEOUT_FACTOR 4u

bool evaluate_ended_well(const struct campaign *campaign, const struct run_result *result)
{
    return !result->lost_server &&
           result->outcome == (campaign->settings->crash_exploration ? OUTCOME_CRASH : OUTCOME_OK);
}

static void measure_nearness(struct campaign *campaign, struct entry *entry, struct trace edges)
{
    struct aims *aims = &campaign->aims;
    favoured_set_nearness(&campaign->store.queue.favoured, entry, aims_nearness_of(aims, edges));
    for (size_t i = 0; i < aims->group_count; i++)
        if (entry->nearest_to_aims >> i & 1 &&
            aims_note_news(aims, i, entry->nearness.of_group[i], edges))
            entry->new_at_aims |= 1u << i;
}

void evaluate_measure(struct campaign *campaign, struct entry *entry, const struct run *run)
{
    const struct run_result *result = &run->result;
    queue_measure(&campaign->store.queue, entry, result,
                  campaign_clock_cost(&campaign->clock, result, run->size));
    if (campaign->aims.group_count > 0)
        measure_nearness(campaign, entry, result->edges);
    struct overflows *overflows = &campaign->faults.overflows;
    overflows->least = MIN(overflows->least, objectives_of_run(result).value[overflows->objective]);

    bool is_slow = objectives_explain_slowness(result);
    for (unsigned i = 0; i < objective_count(); i++)
        is_slow |= combination_has(entry->novelty.records, i) && objective_at(i)->records_are_slow;
    if (is_slow) {
        uint64_t roomy_ms = SLOW_TIMEOUT_FACTOR * result->duration_ns / NS_PER_MS;
        entry->timeout_ms = (uint32_t)MIN(roomy_ms, campaign->faults.hang_timeout_ms);
    }
}

/* A seed or a peer's entry has no parent here. One that has left the cache is not worth reading. */
static void find_parent(const struct queue *queue, struct entry *entry, const struct run *run,
                        const struct origin *origin)
{
    const struct entry *parent = origin->op ? queue_find(queue, origin->source) : NULL;
    entry->parent = parent;
    if (parent && parent->cached)
        entry->diff = diff_range_between(parent->cached, parent->size, run->input, run->size);
}

void evaluate_keep(struct campaign *campaign, const struct trials *trials, size_t index)
{
    struct store *store = &campaign->store;
    const struct run *run = &trials->batch.runs[index];
    const struct run *kept = trials->keeps_unprocessed ? &trials->unprocessed.runs[index] : run;
    struct entry *entry = NULL;
    bool ok = queue_add_find(&store->queue, kept->input, kept->size, &trials->origins[index],
                             trials->novelties[index], &entry, campaign->err);
    if (!campaign_check(campaign, ok) || !entry)
        return;
    evaluate_measure(campaign, entry, run);
    find_parent(&store->queue, entry, kept, &trials->origins[index]);
    entry->cycles_late = (unsigned)campaign->search->order.cycles_done;
    mutators_announce(&campaign->mutators, &store->queue, entry, campaign->stage.entry);

    if (trials->origins[index].op)
        search_on_find(campaign->search, &entry->novelty);
    campaign->stage.totals->finds++;
    count_operators(campaign->totals.operator_finds, trials->origins[index].operators);
    campaign->totals.front_entries += entry->novelty.reasons == 0;
    campaign->stage.runs_at_last_find = campaign->stage.runs;
    campaign->totals.last_find_unix = clock_unix_seconds();
    campaign->ending.last_find_ns = clock_now_ns() - campaign->clock.started_ns;
    if (campaign->observer.on_find)
        campaign->observer.on_find(campaign->observer.context, entry, kept,
                                   &trials->origins[index]);
}

static void examine_crash(struct campaign *campaign, const struct run *run,
                          const struct origin *origin)
{
    if (campaign->observer.on_fault) {
        campaign->observer.on_fault(campaign->observer.context, run);
        return;
    }
    struct totals *totals = &campaign->totals;
    const struct finding_folder *crashes = &campaign->store.findings.of[FINDING_CRASH];
    size_t saved_before = crashes->saved;
    campaign_check(campaign, faults_examine_crash(&campaign->faults, run, origin, campaign->err));
    if (crashes->saved == saved_before)
        return;
    campaign->stage.totals->finds++;
    if (origin->op)
        search_on_fault(campaign->search);
    totals->last_crash_unix = clock_unix_seconds();
    totals->runs_at_last_crash = totals->runs;
    campaign_finish_if(campaign, campaign->settings->stop.after_crash && campaign->seeds_have_run,
                       "a crash was found");
}

void evaluate_crash(struct campaign *campaign, const struct run *run, const struct origin *origin)
{
    campaign->totals.crashes++;
    examine_crash(campaign, run, origin);
}

static void evaluate_timeout(struct campaign *campaign, struct batch *batch, struct run *run,
                             const struct origin *origin)
{
    struct totals *totals = &campaign->totals;
    const struct finding_folder *hangs = &campaign->store.findings.of[FINDING_HANG];
    size_t saved_before = hangs->saved;
    totals->timeouts++;
    campaign_check(campaign,
                   faults_examine_timeout(&campaign->faults, run, batch, origin, campaign->err));
    if (hangs->saved == saved_before)
        return;
    campaign->stage.totals->finds++;
    totals->last_hang_unix = clock_unix_seconds();
    if (campaign->observer.on_fault)
        campaign->observer.on_fault(campaign->observer.context, run);
}

/* A timeout may turn out to be a crash. */
static void evaluate_fault(struct campaign *campaign, struct trials *trials, size_t index)
{
    struct run *run = &trials->batch.runs[index];
    const struct origin *origin = &trials->origins[index];
    if (run->result.outcome == OUTCOME_TIMEOUT)
        evaluate_timeout(campaign, &trials->batch, run, origin);
    if (run->result.outcome != OUTCOME_CRASH)
        return;
    const struct finding_folder *unconfirmed = &campaign->store.findings.of[FINDING_UNCONFIRMED];
    size_t saved_before = unconfirmed->saved;
    bool may_need_sequence = !run->result.fresh &&
                             executor_status(campaign->executor)->kind != EXECUTOR_RESET &&
                             fault_history_is_new(&unconfirmed->history, run->result.edges);
    evaluate_crash(campaign, run, origin);
    if (may_need_sequence && unconfirmed->saved > saved_before &&
        campaign->faults.sequences++ < SEQUENCES_MAX)
        campaign_check(campaign,
                       reproducer_find(campaign, &trials->batch, run, unconfirmed->next_id - 1));
}

void evaluate_leftovers(struct campaign *campaign, struct trials *trials)
{
    struct batch *batch = &trials->batch;
    bool wants_more = !campaign->settings->stop.after_crash || !campaign_is_finished(campaign);
    for (size_t i = trials->evaluated; i < batch->done && wants_more && !campaign->ending.failed;
         i++)
        if (batch->runs[i].result.outcome == OUTCOME_CRASH)
            evaluate_fault(campaign, trials, i);

    /* Taken from the executor, since confirming one may add another. */
    struct batch *pending = executor_deaths(campaign->executor);
    struct batch deaths = *pending;
    *pending = (struct batch){ 0 };
    for (size_t i = 0; i < deaths.count && !campaign->ending.failed; i++)
        examine_crash(campaign, &deaths.runs[i], &(struct origin){ .seed = "check" });
    batch_free(&deaths);
}

void evaluate_next(struct campaign *campaign, struct trials *trials)
{
    size_t index = trials->evaluated++;
    struct run *run = &trials->batch.runs[index];
    struct run_result *result = &run->result;
    campaign->totals.runs++;
    campaign->stage.totals->runs++;
    campaign->stage.runs++;
    campaign->ending.runs_left--;
    trials->novelties[index].reasons = 0;

    /* Logging may itself be what made a run slow. */
    bool is_ordinary = !(run->flags & RUN_WANT_OPERANDS);
    if (result->outcome == OUTCOME_CRASH || (is_ordinary && result->outcome == OUTCOME_TIMEOUT))
        evaluate_fault(campaign, trials, index);
    else if (is_ordinary && result->duration_ns > campaign->totals.slowest_ns)
        campaign->totals.slowest_ns = result->duration_ns;

    campaign_clock_charge(&campaign->clock, result, run->size);
    if (campaign->aims.found.count > 0 && result->outcome == OUTCOME_CRASH)
        aims_note_crash(&campaign->aims, result->edges);
    if (campaign->aims.found.count > 0)
        result->nearness = aims_note_run(&campaign->aims, result->edges);
    struct objective_values values = objectives_of_run(result);
    struct overflows *overflows = &campaign->faults.overflows;
    if (overflows_is_near(overflows, &values))
        overflows->near_runs.spent_ns += campaign_clock_cost(&campaign->clock, result, run->size);
    if (result->outcome == OUTCOME_TIMEOUT)
        return;
    search_on_run(campaign->search, &values);

    if (!evaluate_ended_well(campaign, result))
        return;
    trials->novelties[index] = feedback_evaluate(&campaign->feedback, result);
    if (trials->novelties[index].reasons && !campaign->settings->target.uninstrumented)
        evaluate_keep(campaign, trials, index);
}
