/* Runs what other fuzzers have found, and keeps what is new here too. A look that is not done by
 * the end of the round is due again at once. */
#include "corpus/sync.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "stages/stage.h"

struct importer {
    struct sync *sync;
    uint64_t due_ns;
    struct time_share scans;
};

/* False if there was nothing more to take. */
static bool fill_batch(struct runner *runner, struct sync *sync)
{
    struct import import;
    runner_begin_batch(runner);
    while (!runner_batch_is_full(runner)) {
        if (!sync_next(sync, &import))
            return false;
        size_t size = MIN(import.size, runner_settings(runner)->mutation.max_bytes);
        runner_add(runner, import.input, size, &import.origin, 0);
    }
    return true;
}

/* False if inputs may be left. */
static bool import_batch(struct runner *runner, struct sync *sync)
{
    bool has_more = fill_batch(runner, sync);
    size_t taken = runner_batch_count(runner);
    if (runner_run_all(runner) == taken)
        runner_check(runner, sync_commit(sync, runner_error(runner)));
    return !has_more;
}

static void import_all(struct runner *runner, struct sync *sync)
{
    runner_begin(runner, "sync", NULL, (struct budget){ 0 });
    sync_scan(sync);
    while (!runner_is_finished(runner) && !import_batch(runner, sync))
        continue;
}

static void open_importer(struct runner *runner, void *state)
{
    const struct sync_settings *settings = &runner_settings(runner)->sync;
    struct importer *importer = state;
    importer->sync = sync_open(runner_queue(runner), settings->foreign_folders.paths,
                               settings->foreign_folders.count);
    importer->scans.percent = SYNC_TIME_PERCENT;
    if (settings->first)
        import_all(runner, importer->sync);
}

static void close_importer(struct runner *runner, void *state)
{
    struct importer *importer = state;
    if (runner_settings(runner)->sync.last && runner_begin_overtime(runner))
        import_all(runner, importer->sync);
    sync_close(importer->sync);
}

static bool wants(const struct runner *runner, const void *state, UNUSED const struct entry *entry)
{
    const struct importer *importer = state;
    uint64_t now_ns = runner_now_ns(runner);
    return now_ns >= importer->due_ns + (time_share_allows(&importer->scans, now_ns)
                                             ? 0
                                             : SYNC_MAX_REST_SECONDS * NS_PER_SECOND);
}

static void run(struct runner *runner, void *state, UNUSED struct entry *entry,
                struct budget budget)
{
    struct importer *importer = state;
    runner_begin(runner, "sync", NULL, budget);
    uint64_t started_ns = runner_now_ns(runner);
    sync_scan(importer->sync);
    runner_pulse(runner);
    importer->scans.spent_ns += runner_now_ns(runner) - started_ns;
    while (!import_batch(runner, importer->sync))
        if (!runner_has_time(runner))
            return;

    uint64_t minutes = runner_settings(runner)->sync.period_minutes;
    importer->due_ns =
        runner_now_ns(runner) + (minutes ? 60 * minutes : SYNC_SECONDS) * NS_PER_SECOND;
}

const struct stage stage_sync = {
    .name = "sync",
    .terms = { .length = LENGTH_ROUND, .amount = 100 },
    .state_bytes = sizeof(struct importer),
    .open = open_importer,
    .close = close_importer,
    .wants = wants,
    .run = run,
};
