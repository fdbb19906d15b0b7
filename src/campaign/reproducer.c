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

struct sequence {
    struct campaign *campaign;
    const struct batch *batch;
    const struct run *crash;
    struct batch earlier; /* of which those from first up to end are suspected */
    size_t first;
    size_t end;
    uint64_t deadline_ms;
    bool failed;
};

/* Those that the crash's own process has run in this batch. */
static void suspect_recent_inputs(struct sequence *sequence)
{
    const struct run *start = sequence->crash;
    while (start > sequence->batch->runs && start[-1].result.outcome == OUTCOME_OK)
        start--;
    batch_clear(&sequence->earlier);
    for (; start < sequence->crash; start++)
        batch_add(&sequence->earlier, start->input, start->size, 0);
    sequence->first = 0;
    sequence->end = sequence->earlier.count;
}

/* The process may have run a million inputs, but these reach every edge that those did. */
static void suspect_favourites(struct sequence *sequence)
{
    struct queue *queue = &sequence->campaign->store.queue;
    batch_clear(&sequence->earlier);
    for (size_t i = 0; i < queue->count && sequence->earlier.count < SEQUENCE_MAX_INPUTS; i++) {
        struct error unreadable;
        struct entry *entry = queue->entries[i];
        const uint8_t *input = entry->favoured ? queue_input(queue, entry, &unreadable) : NULL;
        if (input)
            batch_add(&sequence->earlier, input, entry->size, 0);
    }
    sequence->first = 0;
    sequence->end = sequence->earlier.count;
}

static bool repeats_after(struct sequence *sequence, size_t first, size_t end)
{
    struct campaign *campaign = sequence->campaign;
    struct batch trial = { .timeout_ms =
                               MAX(sequence->batch->timeout_ms, campaign->faults.hang_timeout_ms) };
    for (size_t i = first; i < end; i++)
        batch_add(&trial, sequence->earlier.runs[i].input, sequence->earlier.runs[i].size, 0);
    batch_add(&trial, sequence->crash->input, sequence->crash->size, 0);

    executor_restart(campaign->executor);
    while (trial.done < trial.count && !sequence->failed && !stop_requested() &&
           clock_now_ms() < sequence->deadline_ms)
        sequence->failed = !executor_run_some(campaign->executor, &trial, campaign->err);
    bool repeats =
        trial.done == trial.count && trial.runs[trial.count - 1].result.outcome == OUTCOME_CRASH;
    batch_free(&trial);
    if (repeats) {
        sequence->first = first;
        sequence->end = end;
    }
    return repeats;
}

/* Halves the suspects for as long as one half is enough. */
static bool shorten(struct sequence *sequence)
{
    if (!repeats_after(sequence, sequence->first, sequence->end))
        return false;
    while (sequence->end - sequence->first > 1) {
        size_t middle = (sequence->first + sequence->end) / 2;
        if (!repeats_after(sequence, middle, sequence->end) &&
            !repeats_after(sequence, sequence->first, middle))
            break;
    }
    return true;
}

static bool write_input(const struct sequence *sequence, const char *folder, size_t number,
                        const struct run *run)
{
    char *place = text_format("%s/inputs/%06zu", folder, number);
    bool written = output_write(&sequence->campaign->store.output, place, run->input, run->size,
                                sequence->campaign->err);
    free(place);
    return written;
}

static bool write_readme(const struct sequence *sequence, const char *folder, bool repeats)
{
    char *ending = crash_report_ending(&sequence->crash->result);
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
    bool written = output_write(&sequence->campaign->store.output, place, text, strlen(text),
                                sequence->campaign->err);
    free(place);
    free(text);
    free(ending);
    return written;
}

static bool write_sequence(const struct sequence *sequence, uint32_t id, bool repeats)
{
    char *folder = text_format("unconfirmed/" SEQUENCE_PREFIX "%06u", id);
    char *inputs = output_path(&sequence->campaign->store.output, "%s/inputs", folder);
    bool ok = folder_create(inputs, sequence->campaign->err);
    for (size_t i = sequence->first; ok && i < sequence->end; i++)
        ok = write_input(sequence, folder, i - sequence->first, &sequence->earlier.runs[i]);
    ok = ok && write_input(sequence, folder, sequence->end - sequence->first, sequence->crash) &&
         write_readme(sequence, folder, repeats);
    free(inputs);
    free(folder);
    return ok;
}

bool reproducer_find(struct campaign *campaign, const struct batch *batch, const struct run *crash,
                     uint32_t id)
{
    struct sequence sequence = { .campaign = campaign,
                                 .batch = batch,
                                 .crash = crash,
                                 .deadline_ms = clock_now_ms() + SEQUENCE_MAX_MS };
    suspect_recent_inputs(&sequence);
    bool repeats = shorten(&sequence);
    if (!repeats) {
        suspect_favourites(&sequence);
        repeats = shorten(&sequence);
    }
    if (!repeats)
        suspect_recent_inputs(&sequence);

    bool ok = !sequence.failed && write_sequence(&sequence, id, repeats);
    batch_free(&sequence.earlier);
    return ok;
}
