#include "campaign/reproducer.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "corpus/crash_report.h"
#include "corpus/layout.h"

/* The inputs replayed before such a crash, which is under the usual count of an __AFL_LOOP. */
#define SEQUENCE_MAX_INPUTS 900u

/* The search for them holds up the campaign and its reports. */
#define SEQUENCE_MAX_MS 3000u

struct study {
    struct runner *runner;
    const struct run *crash;
    struct batch earlier; /* of which those from first up to end are suspected */
    size_t first;
    size_t end;
    uint64_t deadline_ms;
    bool failed;
};

/* Those that the crash's own process has run in this batch. */
static void suspect_recent_inputs(struct study *study)
{
    const struct run *start = study->crash;
    while (start > study->runner->batch.runs && start[-1].result.outcome == OUTCOME_OK)
        start--;
    batch_clear(&study->earlier);
    for (; start < study->crash; start++)
        batch_add(&study->earlier, start->input, start->size, 0);
    study->first = 0;
    study->end = study->earlier.count;
}

/* The process may have run a million inputs, but these reach every edge that those did. */
static void suspect_favourites(struct study *study)
{
    struct queue *queue = &study->runner->store->queue;
    batch_clear(&study->earlier);
    for (size_t i = 0; i < queue->count && study->earlier.count < SEQUENCE_MAX_INPUTS; i++) {
        struct error unreadable;
        struct entry *entry = queue->entries[i];
        const uint8_t *input = entry->favoured ? queue_input(queue, entry, &unreadable) : NULL;
        if (input)
            batch_add(&study->earlier, input, entry->size, 0);
    }
    study->first = 0;
    study->end = study->earlier.count;
}

static bool repeats_after(struct study *study, size_t first, size_t end)
{
    struct runner *runner = study->runner;
    struct batch trial = { .timeout_ms =
                               MAX(runner->batch.timeout_ms, runner->faults.hang_timeout_ms) };
    for (size_t i = first; i < end; i++)
        batch_add(&trial, study->earlier.runs[i].input, study->earlier.runs[i].size, 0);
    batch_add(&trial, study->crash->input, study->crash->size, 0);

    executor_restart(runner->executor);
    while (trial.done < trial.count && !study->failed && !stop_requested() &&
           clock_now_ms() < study->deadline_ms)
        study->failed = !executor_run_some(runner->executor, &trial, runner->err);
    bool repeats =
        trial.done == trial.count && trial.runs[trial.count - 1].result.outcome == OUTCOME_CRASH;
    batch_free(&trial);
    if (repeats) {
        study->first = first;
        study->end = end;
    }
    return repeats;
}

/* Halves the suspects for as long as one half is enough. */
static bool convict(struct study *study)
{
    if (!repeats_after(study, study->first, study->end))
        return false;
    while (study->end - study->first > 1) {
        size_t middle = (study->first + study->end) / 2;
        if (!repeats_after(study, middle, study->end) &&
            !repeats_after(study, study->first, middle))
            break;
    }
    return true;
}

static bool write_input(const struct study *study, const char *folder, size_t number,
                        const struct run *run)
{
    char *place = text_format("%s/inputs/%06zu", folder, number);
    bool written = output_write(&study->runner->store->output, place, run->input, run->size,
                                study->runner->err);
    free(place);
    return written;
}

static bool write_readme(const struct study *study, const char *folder, bool repeats)
{
    char *ending = crash_report_ending(&study->crash->result);
    char *text = text_format(
        "On the last file in inputs/ the program %s,\n"
        "but that file does not crash a fresh process.\n\n%s\n"
        "To run them in order in one process, and see what the program prints:\n\n"
        "AFL_DEBUG_CHILD=1 afl-replay --executor persistent -i inputs -- PROGRAM [ARGUMENTS]\n",
        ending,
        repeats ? "It crashed again when the other files were run before it.\n"
                : "The other files ran just before it. They did not make it crash again, so it "
                  "may\ndepend on older inputs, on chance or on time.\n");
    char *place = path_join(folder, "README.txt");
    bool written =
        output_write(&study->runner->store->output, place, text, strlen(text), study->runner->err);
    free(place);
    free(text);
    free(ending);
    return written;
}

static bool write_study(const struct study *study, uint32_t id, bool repeats)
{
    char *folder = text_format("unconfirmed/" SEQUENCE_PREFIX "%06u", id);
    char *inputs = output_path(&study->runner->store->output, "%s/inputs", folder);
    bool ok = folder_create(inputs, study->runner->err);
    for (size_t i = study->first; ok && i < study->end; i++)
        ok = write_input(study, folder, i - study->first, &study->earlier.runs[i]);
    ok = ok && write_input(study, folder, study->end - study->first, study->crash) &&
         write_readme(study, folder, repeats);
    free(inputs);
    free(folder);
    return ok;
}

bool study_crash(struct runner *runner, const struct run *crash, uint32_t id)
{
    struct study study = { .runner = runner,
                           .crash = crash,
                           .deadline_ms = clock_now_ms() + SEQUENCE_MAX_MS };
    suspect_recent_inputs(&study);
    bool repeats = convict(&study);
    if (!repeats) {
        suspect_favourites(&study);
        repeats = convict(&study);
    }
    if (!repeats)
        suspect_recent_inputs(&study);

    bool ok = !study.failed && write_study(&study, id, repeats);
    batch_free(&study.earlier);
    return ok;
}
