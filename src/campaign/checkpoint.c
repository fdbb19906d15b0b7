#include "campaign/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "campaign/aiming.h"
#include "campaign/format1.h"
#include "corpus/layout.h"
#include "corpus/progress.h"
#include "corpus/publish.h"
#include "corpus/state.h"
#include "corpus/tokens.h"
#include "feedback/objectives.h"

#define COUNTERS_SECTION "counters.1"

static void exchange_history(struct counters *counters, struct mpmab_history *history,
                             const char *name)
{
    COUNTER(counters, history->last, "bandit.%s.last", name);
    COUNTER(counters, history->plain.sum, "bandit.%s.plain.sum", name);
    COUNTER(counters, history->plain.weight, "bandit.%s.plain.weight", name);
    COUNTER(counters, history->recent.sum, "bandit.%s.recent.sum", name);
    COUNTER(counters, history->recent.weight, "bandit.%s.recent.weight", name);
}

/* False if what is loaded was learned under another rule or with other objectives. */
static bool exchange_bandit(struct counters *counters, struct mpmab *bandit)
{
    combination all = bandit->config.objectives;
    COUNTER(counters, bandit->config.pioneer_seed, "bandit.pioneer_seed");
    COUNTER(counters, bandit->rounds, "bandit.rounds");
    COUNTER(counters, bandit->visits, "bandit.visits");
    COUNTER(counters, bandit->clamped_visits, "bandit.clamped_visits");
    COUNTER(counters, bandit->reward_per_second.sum, "bandit.finds.sum");
    COUNTER(counters, bandit->reward_per_second.weight, "bandit.finds.weight");
    exchange_history(counters, &bandit->runs_per_second, "runs");
    for (unsigned i = 0; i < objective_count(); i++)
        exchange_history(counters, &bandit->per_run[i], objective_at(i)->name);
    for (combination arm = all; arm; arm = (arm - 1) & all) {
        struct combination_name name = combination_name(arm);
        COUNTER(counters, bandit->arms[arm].reward.sum, "arm.%s.sum", name.text);
        COUNTER(counters, bandit->arms[arm].reward.weight, "arm.%s.weight", name.text);
        COUNTER(counters, bandit->arms[arm].rounds, "arm.%s.rounds", name.text);
    }
    return counters_integer(counters, 1, "bandit.of.%s.%s", arm_rule_names[bandit->config.arms],
                            combination_name(all).text);
}

static void exchange_nic(struct counters *counters, struct nic_learning *learning, combination all)
{
    for (combination set = all; set; set = (set - 1) & all) {
        struct combination_name name = combination_name(set);
        struct nic_counts *counts = &learning->by_combination[set];
        for (size_t i = 0; i < MUTATION_COUNT; i++)
            COUNTER(counters, counts->operators[i], "nic.%s.%s", name.text, mutations[i].name);
        for (size_t i = 0; i < NIC_POSITION_PARTS; i++)
            COUNTER(counters, counts->positions[i], "nic.%s.%zu", name.text, i);
    }
}

/* Another build's records, or other objectives', would be out of this one's reach. */
static void exchange_records(struct counters *counters, struct campaign *campaign)
{
    struct objective_names own = objectives_own();
    uint64_t owner =
        executor_status(campaign->executor)->program_hash ^ hash_bytes(&own, sizeof own);
    if (counters_integer(counters, owner, "records_owner") == owner)
        for (unsigned i = 0; i < objective_count(); i++)
            COUNTER(counters, campaign->feedback.records.value[i], "record.%s",
                    objective_at(i)->name);
}

static bool exchange(struct counters *counters, struct campaign *campaign, struct totals *totals,
                     struct mpmab *bandit)
{
    totals_exchange(totals, counters);
    COUNTER(counters, campaign->search->order.cycles_done, "cycles");
    exchange_records(counters, campaign);
    exchange_nic(counters, &campaign->search->nic_learning, bandit->config.objectives);
    return exchange_bandit(counters, bandit);
}

static void restore_counters(struct campaign *campaign, const struct state *state)
{
    struct search *search = campaign->search;
    struct counters counters = { 0 };
    size_t size;
    const char *lines = state_find(state, COUNTERS_SECTION, &size);
    if (lines)
        text_append(&counters.lines, "%.*s", (int)size, lines);
    else
        format1_convert(state, &counters);

    counters.is_loading = true;
    struct mpmab saved = search->bandit;
    bool is_ours = exchange(&counters, campaign, &campaign->totals, &saved);
    if (!(is_ours && mpmab_restore(&search->bandit, &saved)) && saved.visits > 0)
        log_step("The policy or the objectives have changed, so the bandit starts anew.");
    if (!nic_learning_is_valid(&search->nic_learning))
        memset(&search->nic_learning, 0, sizeof search->nic_learning);
    free(counters.lines.text);
}

void checkpoint_restore(struct campaign *campaign)
{
    struct store *store = &campaign->store;
    struct state state;
    state_load(&state, &store->output);
    progress_restore(&store->queue, &state, executor_status(campaign->executor)->program_hash);
    queue_order_start_at(&campaign->search->order, &store->queue, store->output.resumed_entry_id);
    if (output_resumes_in_place(&store->output))
        restore_counters(campaign, &state);
    state_free(&state);
}

static bool save_state(struct campaign *campaign, struct error *err)
{
    struct counters counters = { 0 };
    struct totals totals = campaign->totals;
    totals.earlier_run_time_ms += (clock_now_ns() - campaign->clock.started_ns) / NS_PER_MS;
    exchange(&counters, campaign, &totals, &campaign->search->bandit);

    struct state state = { 0 };
    state_put(&state, COUNTERS_SECTION, counters.lines.text, counters.lines.size);
    progress_save(&campaign->store.queue, &state,
                  executor_status(campaign->executor)->program_hash);
    bool ok = state_save(&state, &campaign->store.output, err);
    state_free(&state);
    free(counters.lines.text);
    return ok;
}

static bool save_bitmap(const struct campaign *campaign, struct error *err)
{
    uint8_t bitmap[AFL_MAP_BYTES];
    feedback_export_bitmap(&campaign->feedback, bitmap);
    return output_write(&campaign->store.output, "fuzz_bitmap", bitmap, sizeof bitmap, err);
}

static bool save_yields(const struct campaign *campaign, struct error *err)
{
    struct text_buffer table = { 0 };
    text_append(&table, "operator,runs,finds\n");
    for (size_t i = 0; i < MUTATION_COUNT; i++)
        text_append(&table, "%s,%" PRIu64 ",%" PRIu64 "\n", mutations[i].name,
                    campaign->totals.operator_runs[i], campaign->totals.operator_finds[i]);
    bool written =
        output_write(&campaign->store.output, OPERATORS_FILE, table.text, table.size, err);
    free(table.text);
    return written;
}

void checkpoint_save_state(struct campaign *campaign)
{
    if (campaign->seeds_have_run && !campaign->ending.failed)
        campaign_check(campaign, save_state(campaign, campaign->err));
}

void checkpoint_save(struct campaign *campaign)
{
    if (!campaign->seeds_have_run)
        return;
    /* After a failure this is still worth trying, but the first error is the one to report. */
    struct error later;
    struct error *err = campaign->ending.failed ? &later : campaign->err;
    struct store *store = &campaign->store;
    campaign_check(campaign, save_state(campaign, err) && save_bitmap(campaign, err) &&
                                 save_yields(campaign, err) &&
                                 aiming_save(&campaign->aims, &store->output, err) &&
                                 tokens_save(&store->output, &campaign->mutators.dictionary, err) &&
                                 publish_queue(&store->queue,
                                               campaign->search->bandit.config.objectives, err));
}
