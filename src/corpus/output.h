/* One instance's output folder: which folder it is, whether it may be reused, and its lock.
 * docs/output.md describes the contents. The modules of src/corpus are used in this order:
 *
 *     output_open, queue_init, seeds_load, findings_open
 *     if resumed: state_load, progress_restore, and run the old findings again
 *     queue_measure or queue_disable for each entry
 *     while fuzzing: schedule_next, queue_add_find, findings_save, sync_scan
 *     now and then, and at the end: publish_queue, progress_save, state_save
 */
#ifndef MOBFUZZ_CORPUS_OUTPUT_H
#define MOBFUZZ_CORPUS_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "executor/target_config.h"

/* The strings must outlive the output. */
struct output_config {
    const char *input;    /* -i; "-" resumes in place */
    const char *folder;   /* -o */
    const char *instance; /* the name after -M or -S, or NULL */
    bool is_main;         /* -M */
    bool auto_resume;     /* AFL_AUTORESUME */

    char *const *fuzzer_argv; /* both end in NULL, with @@ still in place */
    char *const *target_argv;
    uint64_t memory_limit_bytes; /* 0 is none */

    /* Only written to mobfuzz_setup, for afl-triage. */
    const struct target_config *target; /* may be NULL */
    const char *const *sanitizer_builds;
    size_t sanitizer_build_count;
};

struct output {
    struct output_config config;
    char *path; /* of the instance's folder */

    char *seed_path;      /* the folder or file of seeds; NULL if none is to be read */
    char *resumed_folder; /* holds the earlier run's statistics and state; NULL if there is none */
    bool in_place;        /* that folder is this one */

    /* From the earlier run's fuzzer_stats; 0 if unknown. */
    uint32_t resumed_timeout_ms;
    uint32_t resumed_entry_id;

    char *temporary; /* where a file is written before it gets its name */
    int lock_fd;
};

/* Creates and locks the folder. A fresh start clears an earlier short run, setting its crashes and
 * hangs aside, and refuses to clear a long one. A resume in place leaves every result where it
 * is, plot_data and rounds.csv too, so append to those. On failure there is nothing to close. */
bool output_open(struct output *output, const struct output_config *config, struct error *err);
void output_close(struct output *output);

/* Fails as output_open would refuse, but creates and clears nothing. */
bool output_check(const struct output_config *config, struct error *err);

static inline bool output_resumes_in_place(const struct output *output)
{
    return output->in_place;
}

/* The path, to be freed, of something inside the folder, such as "queue/%s". */
char *output_path(const struct output *output, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* Writes a file inside the folder, such as "fuzz_bitmap", whole or not at all. */
bool output_write(const struct output *output, const char *name, const void *bytes, size_t size,
                  struct error *err);

#endif
