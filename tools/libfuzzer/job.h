/* One piece of work on libFuzzer's command line, and afl-fuzz's settings for it. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_JOB_H
#define MOBFUZZ_TOOLS_LIBFUZZER_JOB_H

#include "campaign/monitor.h"
#include "protocol/libfuzzer.h"
#include "stages/stages.h"
#include "tools/libfuzzer/tally.h"

/* fuzz() of afl-fuzz.c */
typedef void main_loop(struct campaign *campaign, struct stages *stages, struct monitor *monitor);

struct job {
    struct libfuzzer_flags flags;
    char *const *harness_argv;
    main_loop *fuzz;
    uint32_t seed;
    struct tally *shared_tally; /* for one of -fork's processes; else NULL */
};

/* Returns the exit status, or JOB_FAILED with err filled. The settings' input and output lie in a
 * scratch folder, and the input is empty. */
typedef int job_work(const struct job *job, struct settings *settings, struct error *err);
#define JOB_FAILED (-1)

/* Reports an error or an interruption, and returns the exit status. */
int job_run(const struct job *job, job_work *work);

/* As stop_catch_signals, but SIGUSR1 and SIGUSR2 ask for an end with status 0. */
void job_catch_signals(void);

/* After one of those, or once -stop_file exists. */
bool job_should_wrap_up(const struct job *job);

#endif
