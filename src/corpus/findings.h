/* Saves crashes and hangs. A resume in place keeps the old ones where they are and numbers on. */
#ifndef MOBFUZZ_CORPUS_FINDINGS_H
#define MOBFUZZ_CORPUS_FINDINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/folder.h"
#include "base/hash_set.h"
#include "base/run.h"
#include "corpus/names.h"
#include "corpus/output.h"
#include "feedback/fault_history.h"

enum finding_kind {
    FINDING_CRASH,
    FINDING_HANG,
    FINDING_UNCONFIRMED, /* a crash that did not repeat in a fresh process */
    FINDING_KIND_COUNT
};

/* The findings of one kind. */
struct finding_folder {
    size_t count;            /* of files, with those of earlier runs */
    size_t saved;            /* by this process */
    struct input_list older; /* the files of earlier runs, for findings_remember */

    uint32_t next_id;
    struct fault_history history;
    struct hash_set contents;
};

struct findings {
    struct finding_folder of[FINDING_KIND_COUNT];
    const struct output *output;
};

/* The output must outlive the findings. Close them even after a failure. */
bool findings_open(struct findings *findings, const struct output *output, struct error *err);
void findings_close(struct findings *findings);

/* True if a run with these edges is worth confirming and saving: it is unique by AFL's rule and
 * the folder is not full. A trace without edges, as under -n, is always unique. So are the
 * first unconfirmed crashes, whose traces say little about their cause. */
bool findings_wants(const struct findings *findings, enum finding_kind kind, struct trace edges);

/* Counts these edges as known without saving anything. After a resume, run each of the older
 * crashes and hangs and pass its edges here, so that the same bug is not saved again. */
void findings_remember(struct findings *findings, enum finding_kind kind, struct trace edges);

/* If findings_wants the run's edges, remembers them and saves the input, unless the folder has
 * those bytes already. The folder's `saved` rises if a file was written. */
bool findings_save(struct findings *findings, enum finding_kind kind, const uint8_t *input,
                   size_t size, const struct run_result *run, const struct origin *origin,
                   struct error *err);

#endif
