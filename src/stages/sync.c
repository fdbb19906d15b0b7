#include "stages/sync.h"

#include "base/numbers.h"

/* False if there was nothing more to take. */
static bool fill_batch(struct runner *runner, struct sync *sync)
{
    struct import import;
    runner_begin_batch(runner);
    while (!runner_batch_is_full(runner)) {
        if (!sync_next(sync, &import))
            return false;
        runner_add(runner, import.input, import.size, &import.origin, 0);
    }
    return true;
}

/* False if inputs may be left. */
static bool import_batch(struct runner *runner, struct sync *sync)
{
    bool has_more = fill_batch(runner, sync);
    size_t taken = runner->batch.count;
    if (runner_run_all(runner) == taken)
        runner_check(runner, sync_commit(sync, runner->err));
    return !has_more;
}

static void import_all(struct runner *runner, struct sync *sync)
{
    runner_begin_stage(runner, STAGE_SYNC, NULL, 0, 0);
    sync_scan(sync);
    while (!runner_is_finished(runner) && !import_batch(runner, sync))
        continue;
}

void importer_open(struct importer *importer, struct runner *runner)
{
    const struct sync_settings *settings = &runner->settings->sync;
    *importer =
        (struct importer){ .sync = sync_open(&runner->store->queue, settings->foreign_folders.paths,
                                             settings->foreign_folders.count) };
    if (settings->first)
        import_all(runner, importer->sync);
}

void importer_close(struct importer *importer, struct runner *runner)
{
    if (runner->settings->sync.last && runner_begin_overtime(runner))
        import_all(runner, importer->sync);
    sync_close(importer->sync);
}

void stage_sync(struct runner *runner, struct importer *importer)
{
    if (runner->clock.now_ns < importer->due_ns || runner_is_finished(runner))
        return;
    runner_begin_stage(runner, STAGE_SYNC, NULL, 0, runner->bandit->config.round_ns);
    uint64_t started_ns = runner->clock.now_ns;
    sync_scan(importer->sync);
    campaign_clock_catch_up(&runner->clock);
    uint64_t rest_ns = MIN(SYNC_REST_FACTOR * (runner->clock.now_ns - started_ns),
                           SYNC_MAX_REST_SECONDS * NS_PER_SECOND);
    while (!import_batch(runner, importer->sync))
        if (!runner_has_time(runner))
            return;

    uint64_t minutes = runner->settings->sync.period_minutes;
    uint64_t period_seconds = minutes ? 60 * minutes : SYNC_SECONDS;
    importer->due_ns = runner->clock.now_ns + MAX(period_seconds * NS_PER_SECOND, rest_ns);
}
