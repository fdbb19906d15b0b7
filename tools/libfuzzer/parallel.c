#include "tools/libfuzzer/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "protocol/syscall.h"
#include "report/lines.h"
#include "tools/libfuzzer/session.h"
#include "tools/running/helper.h"

#define PROCESSES_MAX 1024
#define POLL_MS       10

struct pool {
    struct member {
        pid_t id; /* 0 if the place is free */
        uint64_t number;
    } members[PROCESSES_MAX];
    unsigned size;
    unsigned running;
    bool has_failed; /* to start one */
};

/* True in the new process. */
static bool pool_fork(struct pool *pool, uint64_t number)
{
    struct member *member = pool->members;
    while (member->id)
        member++;
    pid_t parent = getpid();
    pid_t id = fork();
    if (id == 0 && (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    if (id < 0)
        fprintf(stderr, "ERROR: cannot start a process: %s\n", strerror(errno));
    pool->has_failed |= id < 0;
    pool->running += id > 0;
    *member = (struct member){ MAX(id, 0), number };
    return id == 0;
}

static void pool_signal(const struct pool *pool, int number)
{
    for (unsigned i = 0; i < pool->size; i++)
        signal_process(pool->members[i].id, number);
}

/* Waits a moment for a process to end, and passes on any request to stop. */
static bool pool_reap(struct pool *pool, const struct job *job, uint64_t *number, int *status)
{
    for (struct member *member = pool->members; member < pool->members + pool->size; member++) {
        int raw = 0;
        if (!member->id || waitpid(member->id, &raw, WNOHANG) == 0)
            continue;
        *number = member->number;
        *status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
        member->id = 0;
        pool->running--;
        return true;
    }
    if (stop_requested() || job_should_wrap_up(job))
        pool_signal(pool, stop_requested() ? SIGTERM : SIGUSR1);
    usleep(POLL_MS * 1000);
    return false;
}

static int status_after_interruption(void)
{
    fprintf(stderr, "==%d== libFuzzer: run interrupted; exiting\n", getpid());
    return LIBFUZZER_EXIT_INTERRUPTED;
}

/* ---- -jobs ---- */

struct log_name {
    char text[32];
};

static struct log_name log_name(uint64_t number)
{
    struct log_name name;
    snprintf(name.text, sizeof name.text, "fuzz-%" PRIu64 ".log", number);
    return name;
}

static _Noreturn void run_logged(struct job job, uint64_t number, int (*run)(const struct job *job))
{
    int fd = open(log_name(number).text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0 || dup2(fd, STDERR_FILENO) < 0) {
        fprintf(stderr, "ERROR: cannot write %s: %s\n", log_name(number).text, strerror(errno));
        _exit(EXIT_FAILURE);
    }
    job.seed += (uint32_t)number * PROCESSES_MAX;
    _exit(run(&job));
}

static void show_log(uint64_t number, int status)
{
    fprintf(stderr, "================== Job %" PRIu64 " exited with exit code %d ============\n",
            number, status);
    FILE *log = fopen(log_name(number).text, "re");
    if (!log)
        return;
    char block[BUFSIZ];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, log);
        fwrite(block, 1, size, stderr);
    }
    fclose(log);
}

static unsigned count_workers(const struct libfuzzer_flags *flags)
{
    cpu_set_t cores = { 0 };
    sched_getaffinity(0, sizeof cores, &cores);
    int64_t wanted = flags->workers > 0 ? flags->workers : CPU_COUNT(&cores) / 2;
    return (unsigned)CLAMP(MIN(wanted, flags->jobs), 1, PROCESSES_MAX);
}

int parallel_jobs(const struct job *job, int (*run)(const struct job *job))
{
    struct pool pool = { .size = count_workers(&job->flags) };
    uint64_t started = 0;
    bool all_succeeded = true;
    for (;;) {
        bool wants_more = started < (uint64_t)job->flags.jobs && !pool.has_failed &&
                          !stop_requested() && !job_should_wrap_up(job);
        uint64_t number;
        int status;
        if (wants_more && pool.running < pool.size) {
            fprintf(stderr, "%s >%s 2>&1\n", job->harness_argv[0], log_name(started).text);
            if (pool_fork(&pool, started))
                run_logged(*job, started, run);
            started++;
        } else if (pool.running == 0) {
            break;
        } else if (pool_reap(&pool, job, &number, &status)) {
            show_log(number, status);
            all_succeeded &= status == EXIT_SUCCESS;
        }
    }
    if (stop_requested())
        return status_after_interruption();
    return all_succeeded && !pool.has_failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* ---- -fork ---- */

static _Noreturn void run_share(struct job job, unsigned number, unsigned count,
                                struct tally *tally)
{
    job.shared_tally = tally;
    job.seed += number;
    if (job.flags.runs > 0)
        job.flags.runs = job.flags.runs / count + (number < job.flags.runs % count);
    _exit(job_run(&job, session_run));
}

/* A process that ends in failure, or before the limits, takes the others with it. */
static int supervise(struct pool *pool, const struct job *job, const struct tally *tallies)
{
    uint64_t started_ms = clock_now_ms();
    uint64_t next_line_ms = started_ms + lines_gap_ms(0);
    int result = pool->has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
    struct tally sum = { .started_ms = started_ms };
    while (pool->running > 0) {
        uint64_t number;
        int status;
        if (pool_reap(pool, job, &number, &status) && !result &&
            status != LIBFUZZER_EXIT_INTERRUPTED)
            result = status;
        sum = tally_sum(tallies, pool->size, started_ms);
        bool is_at_limit = job->flags.ignore_crashes && job->flags.runs >= 0;
        if (result && !is_at_limit)
            pool_signal(pool, SIGTERM);
        if (clock_now_ms() >= next_line_ms || pool->running == 0) {
            tally_print_for_fork(&sum, pool->size);
            next_line_ms = clock_now_ms() + lines_gap_ms(clock_now_ms() - started_ms);
        }
    }
    if (job->flags.print_final_stats)
        tally_print_final(&sum);
    if (!result && stop_requested())
        return status_after_interruption();
    fprintf(stderr, "INFO: exiting: %d time: %" PRIu64 "s\n", result, tally_seconds(&sum));
    return result;
}

static int fork_all(const struct job *job)
{
    struct pool pool = { .size = (unsigned)MIN(job->flags.fork, PROCESSES_MAX) };
    size_t size = pool.size * sizeof(struct tally);
    struct tally *tallies = sys_map(size, MAP_SHARED);
    if (!tallies)
        memory_run_out();
    fprintf(stderr, "INFO: Seed: %" PRIu32 "\nINFO: -fork=%u: fuzzing in separate process(s)\n",
            job->seed, pool.size);
    for (unsigned i = 0; i < pool.size && !pool.has_failed; i++)
        if (pool_fork(&pool, i))
            run_share(*job, i, pool.size, &tallies[i]);
    int status = supervise(&pool, job, tallies);
    sys_unmap(tallies, size);
    return status;
}

int parallel_fork(const struct job *job)
{
    if (job->flags.path_count > 0)
        return fork_all(job);

    struct error err;
    char *corpus = helper_scratch_folder(&err);
    if (!corpus)
        return error_report(&err);
    struct job with_corpus = *job;
    with_corpus.flags.paths = (const char *[]){ corpus };
    with_corpus.flags.path_count = 1;
    int status = fork_all(&with_corpus);
    folder_remove(corpus);
    free(corpus);
    return status;
}
