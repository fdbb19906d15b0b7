#include "campaign/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "corpus/layout.h"
#include "corpus/progress.h"
#include "corpus/publish.h"
#include "corpus/state.h"
#include "corpus/tokens.h"
#include "feedback/objectives.h"

#define TOTALS_SECTION  "totals.1"
#define CYCLES_SECTION  "cycles.1"
#define BANDIT_SECTION  "bandit.1"
#define NIC_SECTION     "nic.2"
#define YIELDS_SECTION  "yields.2"
#define RECORDS_SECTION "records.1"

struct saved_records {
    uint64_t owner;
    struct objective_values values;
};

/* Another build's records, or other objectives', would be out of this one's reach. */
static uint64_t owner_of_records(const struct runner *runner)
{
    struct objective_names own = objectives_own();
    return runner->program_hash ^ hash_bytes(&own, sizeof own);
}

static void restore_learning(const struct state *state, struct mpmab *bandit,
                             struct nic_learning *learning)
{
    struct mpmab saved;
    if (state_get(state, BANDIT_SECTION, &saved, sizeof saved) && !mpmab_restore(bandit, &saved))
        log_step("The policy or the objectives have changed, so the bandit starts anew.");
    if (state_get(state, NIC_SECTION, learning, sizeof *learning) &&
        !nic_learning_is_valid(learning))
        *learning = (struct nic_learning){ 0 };
}

void checkpoint_restore(struct runner *runner, struct nic_learning *learning)
{
    struct store *store = runner->store;
    struct state state = { 0 };
    state_load(&state, &store->output);
    progress_restore(&store->queue, &state);
    schedule_start_at(&store->schedule, &store->queue, store->output.resumed_entry_id);

    if (output_resumes_in_place(&store->output)) {
        uint64_t *cycles = &store->schedule.cycles_done;
        state_get(&state, TOTALS_SECTION, &runner->totals, sizeof runner->totals);
        state_get(&state, CYCLES_SECTION, cycles, sizeof *cycles);
        state_get(&state, YIELDS_SECTION, &runner->yields, sizeof runner->yields);
        restore_learning(&state, runner->bandit, learning);
        struct saved_records records;
        if (state_get(&state, RECORDS_SECTION, &records, sizeof records) &&
            records.owner == owner_of_records(runner))
            runner->feedback.records = records.values;
    }
    state_free(&state);
}

static bool save_state(const struct runner *runner, const struct nic_learning *learning,
                       struct error *err)
{
    const struct store *store = runner->store;
    const uint64_t *cycles = &store->schedule.cycles_done;
    struct totals totals = runner->totals;
    totals.earlier_run_time_ms += (clock_now_ns() - runner->clock.started_ns) / NS_PER_MS;

    struct state state = { 0 };
    state_put(&state, TOTALS_SECTION, &totals, sizeof totals);
    state_put(&state, CYCLES_SECTION, cycles, sizeof *cycles);
    state_put(&state, BANDIT_SECTION, runner->bandit, sizeof *runner->bandit);
    state_put(&state, NIC_SECTION, learning, sizeof *learning);
    state_put(&state, YIELDS_SECTION, &runner->yields, sizeof runner->yields);
    const struct saved_records records = { owner_of_records(runner), runner->feedback.records };
    state_put(&state, RECORDS_SECTION, &records, sizeof records);
    progress_save(&store->queue, &state);
    bool ok = state_save(&state, &store->output, err);
    state_free(&state);
    return ok;
}

static bool save_bitmap(const struct runner *runner, struct error *err)
{
    uint8_t bitmap[AFL_MAP_BYTES];
    feedback_export_bitmap(&runner->feedback, bitmap);
    return output_write(&runner->store->output, "fuzz_bitmap", bitmap, sizeof bitmap, err);
}

static bool save_yields(const struct runner *runner, struct error *err)
{
    struct text_buffer table = { 0 };
    text_append(&table, "operator,runs,finds\n");
    for (size_t i = 0; i < MUTATION_COUNT; i++)
        text_append(&table, "%s,%" PRIu64 ",%" PRIu64 "\n", mutations[i].name,
                    runner->yields.runs[i], runner->yields.finds[i]);
    bool written =
        output_write(&runner->store->output, OPERATORS_FILE, table.text, table.size, err);
    free(table.text);
    return written;
}

void checkpoint_save_state(struct runner *runner, const struct nic_learning *learning)
{
    if (runner->seeds_have_run && !runner->failed)
        runner_check(runner, save_state(runner, learning, runner->err));
}

void checkpoint_save(struct runner *runner, const struct nic_learning *learning)
{
    if (!runner->seeds_have_run)
        return;
    /* After a failure this is still worth trying, but the first error is the one to report. */
    struct error later;
    struct error *err = runner->failed ? &later : runner->err;
    struct store *store = runner->store;
    runner_check(runner, save_state(runner, learning, err) && save_bitmap(runner, err) &&
                             save_yields(runner, err) &&
                             tokens_save(&store->output, &runner->mutators->dictionary, err) &&
                             publish_queue(&store->queue, runner->bandit->config.objectives, err));
}
