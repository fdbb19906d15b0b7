#include "tools/libfuzzer/session.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/sha1.h"
#include "base/stop.h"
#include "campaign/start_up.h"
#include "tools/libfuzzer/corpus.h"
#include "tools/libfuzzer/seeds.h"

/* How often -stop_file is looked for. */
#define WRAP_UP_POLL_MS 100

#define FIRST_PULSE_SECONDS 2

/* A file that this session has added to the corpus. */
struct addition {
    struct entry *entry;
    uint32_t size;
    char *path;
};

struct session {
    const struct job *job;
    struct campaign *campaign;
    struct tally *tally;
    uint64_t uncounted_runs; /* those that timed the seeds */
    uint64_t longest_find;
    uint64_t next_pulse_runs;
    uint64_t next_poll_ms;
    bool is_loading;

    struct addition *additions;
    size_t addition_count;
    size_t addition_capacity;
    bool has_told_of_corpus;

    struct fault_history ignored[FAULT_KIND_COUNT];
    bool has_fault; /* that ends the session */
    int status;
};

static void update_tally(const struct session *session)
{
    const struct campaign *campaign = session->campaign;
    struct tally *tally = session->tally;
    tally->runs = campaign->totals.runs - session->uncounted_runs;
    tally->edges = campaign->feedback.edges_found;
    tally->features = campaign->feedback.gain_count;
    tally->slowest_seconds = campaign->totals.slowest_ns / NS_PER_SECOND;
}

static bool is_verbose(const struct session *session)
{
    return !session->job->shared_tally && session->job->flags.verbosity > 0;
}

static void show(const struct session *session, const char *event, const char *details)
{
    update_tally(session);
    if (is_verbose(session))
        tally_print(session->tally, event, details);
}

/* ---- The corpus ---- */

/* Steps of the objectives are many and soon overtaken, so the corpus does without them. */
static bool adds_coverage(const struct entry *entry)
{
    return entry->novelty.reasons & (KEEP_EDGE | KEEP_BUCKET);
}

/* Returns the new file's path, or NULL. A corpus may well be read-only, as in a test rule. */
static char *add_to_corpus(struct session *session, const uint8_t *bytes, size_t size)
{
    const struct libfuzzer_flags *flags = &session->job->flags;
    struct error err;
    char *path = NULL;
    if (flags->path_count > 0 && !corpus_add(flags->paths[0], bytes, size, &path, &err) &&
        !session->has_told_of_corpus) {
        log_warning("Finds are not kept: %s", err.cause);
        session->has_told_of_corpus = true;
    }
    return path;
}

/* A seed may not be, and then neither is what trimming makes of it. */
static bool is_ascii(const struct run *run)
{
    for (size_t i = 0; i < run->size; i++)
        if (!isprint(run->input[i]) && !isspace(run->input[i]))
            return false;
    return true;
}

static void on_find(void *context, struct entry *entry, const struct run *run,
                    const struct origin *origin)
{
    struct session *session = context;
    if (!adds_coverage(entry) || origin->seed || (session->job->flags.only_ascii && !is_ascii(run)))
        return;
    session->tally->corpus_count++;
    session->tally->corpus_bytes += run->size;
    if (!origin->op) {
        show(session, "RELOAD", "");
        return;
    }
    char *path = add_to_corpus(session, run->input, run->size);
    if (path) {
        session->additions = memory_grow(session->additions, &session->addition_capacity,
                                         session->addition_count + 1, sizeof *session->additions);
        session->additions[session->addition_count++] =
            (struct addition){ entry, entry->size, path };
    }
    session->tally->new_units++;
    session->longest_find = MAX(session->longest_find, run->size);
    char *details = text_format(" L: %zu/%" PRIu64 " MS: %u %s-", run->size, session->longest_find,
                                MAX(origin->stacked, 1), origin->op);
    show(session, "NEW", details);
    free(details);
}

static void replace_if_trimmed(struct session *session, const struct addition *addition)
{
    struct error unreadable;
    struct entry *entry = addition->entry;
    const uint8_t *bytes = entry->size < addition->size
                               ? queue_input(&session->campaign->store.queue, entry, &unreadable)
                               : NULL;
    char *path = bytes ? add_to_corpus(session, bytes, entry->size) : NULL;
    if (path) {
        unlink(addition->path);
        session->tally->corpus_bytes -= addition->size - entry->size;
    }
    free(path);
}

/* ---- Faults ---- */

static bool goes_on_after(const struct session *session, enum fault_kind kind)
{
    const struct libfuzzer_flags *flags = &session->job->flags;
    int64_t is_ignored = kind == FAULT_TIMEOUT  ? flags->ignore_timeouts
                         : kind == FAULT_MEMORY ? flags->ignore_ooms
                                                : flags->ignore_crashes;
    return session->job->shared_tally && (is_ignored || session->is_loading);
}

/* Logging takes stack, and reads more of an operand than the program may. */
static void save_doubtful(const struct session *session, const struct run *run)
{
    struct libfuzzer_flags flags = session->job->flags;
    flags.exact_artifact_path = NULL;
    log_warning("An input that has run well died while its comparisons were logged, which may be "
                "the cause. It is saved, and fuzzing goes on.");
    free(artifact_write(&flags, "unconfirmed", sha1_of(run->input, run->size).hex, run->input,
                        run->size));
}

static void on_fault(void *context, const struct run *run)
{
    struct session *session = context;
    struct fault fault = fault_of(&session->job->flags, &run->result);
    if (session->has_fault || (stop_requested() && run->result.signal))
        return;
    if (run->flags & RUN_WANT_OPERANDS) {
        save_doubtful(session, run);
        return;
    }
    session->tally->faults[fault.kind]++;
    session->has_fault = !goes_on_after(session, fault.kind);
    if (session->has_fault ||
        fault_history_is_new(&session->ignored[fault.kind], run->result.edges)) {
        fault_history_add(&session->ignored[fault.kind], run->result.edges);
        fault_save(&session->job->flags, run);
    }
    bool is_crash = fault.kind == FAULT_CRASH || fault.kind == FAULT_LEAK;
    if (session->has_fault || (is_crash && !session->is_loading))
        session->status = fault.status;
    campaign_finish_if(session->campaign, session->has_fault, "a fault was found");
}

/* ---- The campaign ---- */

static void on_heartbeat(void *context)
{
    struct session *session = context;
    update_tally(session);
    if (session->tally->runs >= session->next_pulse_runs) {
        if (tally_seconds(session->tally) >= FIRST_PULSE_SECONDS)
            show(session, "pulse", "");
        session->next_pulse_runs = 2 * session->tally->runs;
    }
    if (clock_now_ms() >= session->next_poll_ms) {
        session->next_poll_ms = clock_now_ms() + WRAP_UP_POLL_MS;
        campaign_finish_if(session->campaign, job_should_wrap_up(session->job), "it was asked to");
    }
}

static void run_empty_input(struct runner *runner)
{
    runner_begin(runner, "seeds", NULL, (struct budget){ .runs = 1 });
    runner_begin_batch(runner);
    runner_extend_timeout(runner, runner_settings(runner)->seed_timeout_ms);
    runner_add(runner, (const uint8_t *)"", 0, &(struct origin){ .seed = "empty" }, 0);
    runner_run_all(runner);
}

/* As in libFuzzer, every seed is run whatever the limits, and counts as one run. */
static void load_corpus(struct session *session, struct runner *runner, struct settings *settings)
{
    const struct libfuzzer_flags *flags = &session->job->flags;
    struct campaign *campaign = session->campaign;
    const struct queue *queue = &campaign->store.queue;
    campaign->ending.runs_left = UINT64_MAX;
    run_empty_input(runner);
    session->is_loading = true;
    campaign_begin(runner);
    session->is_loading = false;

    uint64_t runs = totals_of_stage(&campaign->totals, "seeds")->runs;
    session->uncounted_runs = campaign->totals.runs - runs;
    if (flags->runs >= 0)
        campaign->ending.runs_left = MAX((uint64_t)flags->runs, runs) - runs;
    settings->stop.after_seconds = (uint64_t)MAX(flags->max_total_time, 0);
    for (size_t i = 0; i < queue->count; i++) {
        session->tally->corpus_count += adds_coverage(queue->entries[i]);
        session->tally->corpus_bytes +=
            adds_coverage(queue->entries[i]) ? queue->entries[i]->size : 0;
    }
    if (!campaign_is_finished(campaign))
        show(session, "INITED", "");
    campaign_check_limits(campaign);
}

/* A run in a fresh process has the looping one exit, where the sanitizers make their last checks.
 */
static void let_harness_exit(struct session *session)
{
    struct campaign *campaign = session->campaign;
    struct batch batch = { .timeout_ms = campaign->faults.hang_timeout_ms,
                           .fresh = true,
                           .is_check = true };
    batch_add(&batch, (const uint8_t *)"", 0, 0);
    campaign_check(campaign, executor_run(campaign->executor, &batch, campaign->err));
    batch_free(&batch);
    const struct batch *deaths = executor_deaths(campaign->executor);
    for (size_t i = 0; i < deaths->count; i++)
        on_fault(session, &deaths->runs[i]);
}

static void run_campaign(struct session *session, struct settings *settings)
{
    struct campaign *campaign = session->campaign;
    struct runner *runner = runner_create(campaign);
    struct stages *stages = stages_create(runner);
    campaign->observer = (struct observer){ session, on_find, on_fault };
    load_corpus(session, runner, settings);
    runner_set_heartbeat(runner, on_heartbeat, session);
    stages_open(stages);
    session->job->fuzz(campaign, stages, NULL);
    stages_destroy(stages);
    runner_destroy(runner);
    if (!session->has_fault && !campaign->ending.failed)
        let_harness_exit(session);

    for (size_t i = 0; i < session->addition_count; i++) {
        replace_if_trimmed(session, &session->additions[i]);
        free(session->additions[i].path);
    }
    free(session->additions);
    for (unsigned kind = 0; kind < FAULT_KIND_COUNT; kind++)
        fault_history_free(&session->ignored[kind]);
    update_tally(session);
}

static void suit_settings(struct settings *settings, const struct job *job)
{
    const struct libfuzzer_flags *flags = &job->flags;
    struct mutation_settings *mutation = &settings->mutation;
    settings->seed = (struct optional_number){ job->seed, true };

    /* Together with a seed, this makes the campaign repeat. That costs speed, so it is not done
     * unless asked for. load_corpus sets the limit itself. */
    settings->stop.after_runs = flags->seed && flags->runs > 0;

    mutation->only_ascii = flags->only_ascii;
    if (mutation->harness_mutator == HARNESS_MUTATOR_AUTO)
        mutation->harness_mutator = HARNESS_MUTATOR_ONLY;
    if (flags->dict)
        mutation->dictionaries = (struct path_list){ { flags->dict }, 1 };
    if (flags->reload && flags->path_count > 0)
        settings->sync.foreign_folders = (struct path_list){ { flags->paths[0] }, 1 };
}

/* OSS-Fuzz reads the number of counters, to see that a build is instrumented. */
static void describe_start(const struct session *session)
{
    if (!is_verbose(session))
        return;
    uint32_t counters = executor_status(session->campaign->executor)->map_edges;
    fprintf(stderr, "INFO: Loaded 1 modules   (%u inline 8-bit counters): %u\n", counters,
            counters);
    size_t tokens = session->campaign->mutators.dictionary.user.count;
    if (tokens > 0)
        fprintf(stderr, "Dictionary: %zu entries\n", tokens);
}

int session_run(const struct job *job, struct settings *settings, struct error *err)
{
    struct tally own_tally = { 0 };
    struct session session = { .job = job,
                               .tally = job->shared_tally ? job->shared_tally : &own_tally };
    session.tally->started_ms = clock_now_ms();
    if (!job->shared_tally)
        fprintf(stderr, "INFO: Seed: %" PRIu32 "\n", job->seed);
    suit_settings(settings, job);
    struct name_list folders = { 0 };
    if (seeds_gather(job, settings, err))
        session.campaign = campaign_open(settings, &folders, err);
    name_list_free(&folders);
    if (!session.campaign)
        return JOB_FAILED;
    describe_start(&session);

    session.tally->max_len = settings->mutation.max_bytes;
    run_campaign(&session, settings);
    bool has_failed = session.campaign->ending.failed && !session.has_fault;
    campaign_close(session.campaign);
    if (!has_failed && !session.has_fault && !stop_requested() && is_verbose(&session)) {
        tally_print(session.tally, "DONE", "");
        fprintf(stderr, "Done %" PRIu64 " runs in %" PRIu64 " second(s)\n", session.tally->runs,
                tally_seconds(session.tally));
    }
    if (job->flags.print_final_stats && !job->shared_tally)
        tally_print_final(session.tally);
    return has_failed ? JOB_FAILED : session.status;
}
