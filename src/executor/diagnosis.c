#include "executor/diagnosis.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "config.h"
#include "executor/process.h"

/* As much of a failed target's stderr as a message shows. */
#define STDERR_TAIL_BYTES 1500

#define LISTENING_MS 1000

/* The dynamic loader's exit status when a library or a symbol is missing. */
#define LOADER_FAILURE 127

/* Reads until the end or the deadline, keeping the last whole lines that fit. */
static void read_tail(int fd, char tail[STDERR_TAIL_BYTES + 1])
{
    uint64_t deadline_ns = deadline_after(clock_now_ns(), LISTENING_MS);
    char window[2 * STDERR_TAIL_BYTES];
    size_t size = 0;
    bool is_cut = false;
    for (ssize_t count; clock_now_ns() < deadline_ns && await_readable(fd, deadline_ns) &&
                        (count = read(fd, window + size, sizeof window - size)) > 0;) {
        size += (size_t)count;
        if (size > STDERR_TAIL_BYTES) {
            memmove(window, window + size - STDERR_TAIL_BYTES, STDERR_TAIL_BYTES);
            size = STDERR_TAIL_BYTES;
            is_cut = true;
        }
    }

    const char *first_break = is_cut ? memchr(window, '\n', size - 1) : NULL;
    for (const char *at = first_break ? first_break + 1 : window; at < window + size; at++)
        *tail++ = *at ? *at : '?';
    *tail = '\0';
}

void diagnose_stderr(struct target *target, const uint8_t *input, size_t size, struct error *err)
{
    struct error ignored;
    int ends[2];
    if (target->config.input_is_external ||
        !input_place_write(&target->place, input, size, &ignored) || pipe2(ends, O_CLOEXEC) < 0)
        return;

    struct process process = { 0 };
    char tail[STDERR_TAIL_BYTES + 1];
    target->memory.channel->request.mode = MODE_EXEC;
    process_start(&process, target, false, ends[1], &ignored);
    close(ends[1]);
    read_tail(ends[0], tail);
    close(ends[0]);
    process_end(&process);

    size_t length = strlen(err->cause);
    if (*tail)
        snprintf(err->cause + length, sizeof err->cause - length, "\nits stderr ends with:\n%s",
                 tail);
}

static void blame_missing_instrumentation(const struct target *target, struct error *err)
{
    error_set(err, "No instrumentation detected",
              "%s started no fork server, so it was probably built with a plain compiler",
              target->program.path);
    error_remedy(err, "make clean && make CC=afl-clang-fast CXX=afl-clang-fast++\n"
                      "without its source, use -Q or -n; if only a plug-in is instrumented, "
                      "name that in AFL_PRELOAD");
}

static void blame_silence(const struct target *target, struct error *err)
{
    error_set(err, "Timeout while initializing fork server", "%s did not reach %s in time",
              target->program.path, target->program.is_deferred ? "__AFL_INIT" : "main");
    error_remedy(err, "run it by hand to see what it waits for, or allow it more milliseconds "
                      "with AFL_FORKSRV_INIT_TMOUT");
}

static void blame_early_end(const struct target *target, int wait_status, struct error *err)
{
    const char *path = target->program.path;
    if (WIFSIGNALED(wait_status))
        error_set(err, "Fork server crashed",
                  "the target binary crashed before its first input: %s died of signal %d (%s)",
                  path, WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    else
        error_set(err, "Fork server handshake failed",
                  "the target binary terminated before its first input: %s exited with status %d",
                  path, WEXITSTATUS(wait_status));

    if (target->config.memory_limit_bytes && target->program.has_sanitizer)
        error_remedy(err, "use -m none: a sanitizer reserves terabytes of address space");
    else if (target->config.memory_limit_bytes)
        error_remedy(err, "raise -m, or use -m none; then run the program by hand");
    else if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == LOADER_FAILURE)
        error_remedy(err, "install the missing library, or name its folder in LD_LIBRARY_PATH");
    else if (target->config.force_deferred)
        error_remedy(err, "unset AFL_DEFER_FORKSRV, unless the program calls __AFL_INIT");
    else
        error_remedy(err, "run the program by hand, and mend what stops it before %s",
                     target->program.is_deferred ? "__AFL_INIT" : "main");
}

void diagnose_failed_start(struct target *target, bool has_ended, int wait_status,
                           struct error *err)
{
    bool was_loaded = !WIFEXITED(wait_status) || WEXITSTATUS(wait_status) != LOADER_FAILURE;
    bool is_instrumented = target->program.is_instrumented || target->config.qemu ||
                           target->memory.channel->response.attached;
    if (!is_instrumented && was_loaded)
        blame_missing_instrumentation(target, err);
    else if (!has_ended)
        blame_silence(target, err);
    else
        blame_early_end(target, wait_status, err);
    diagnose_stderr(target, NULL, 0, err);
}

bool diagnose_failed_load(struct target *target, int exit_code, struct error *err)
{
    target->is_known_to_load |= exit_code != LOADER_FAILURE;
    if (target->is_known_to_load)
        return false;
    error_set(err, "Unable to execute the target", "%s cannot be loaded", target->program.path);
    error_remedy(err, "install the missing library, or name its folder in LD_LIBRARY_PATH");
    diagnose_stderr(target, NULL, 0, err);
    target->is_known_to_load = !strstr(err->cause, "while loading shared libraries") &&
                               !strstr(err->cause, "symbol lookup error");
    return !target->is_known_to_load;
}
