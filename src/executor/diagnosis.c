#include "executor/diagnosis.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "config.h"
#include "executor/open_sockets.h"
#include "executor/process.h"

/* As much of a failed target's stderr as a message shows. */
#define STDERR_TAIL_BYTES 1500

#define LISTENING_MS 1000

/* The dynamic loader's exit status when a library or a symbol is missing. */
#define LOADER_FAILURE 127

/* Reads until the end or the deadline, keeping the last whole lines that fit. */
static void read_tail(int fd, char tail[STDERR_TAIL_BYTES + 1], uint64_t deadline_ns)
{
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

static void blame_open_socket(int process_id, struct error *err)
{
    char *name = open_socket_of(process_id);
    if (!name)
        return;
    size_t length = strlen(err->cause);
    snprintf(err->cause + length, sizeof err->cause - length,
             "\nthe program waits for a client on its socket %s", name);
    error_remedy(err, "add --input socket, which makes the input what a client sends");
    free(name);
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
    uint64_t deadline_ns = deadline_after(clock_now_ns(), LISTENING_MS);
    read_tail(ends[0], tail, deadline_ns);
    if (process.id && !process_await_end(&process, deadline_ns))
        blame_open_socket(process.id, err);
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
                      "without its source, add -Q; if only a plug-in is instrumented, name that in "
                      "AFL_PRELOAD");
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

/* False if there is nothing to say. */
static bool blame_input_kind(const struct target *target, struct error *err)
{
    const struct input_note *note = &target->memory.channel->response.input_note;
    const char *kind = input_kind_names[target->config.input_kind];
    if (target->config.input_kind == INPUT_FILE ||
        (!note->is_failed && (note->is_ready || target->is_known_to_take_input)))
        return false;
    const char *headline = "The program takes no input";
    if (note->is_failed)
        error_set(err, headline, "--input %s cannot work: %.*s", kind, (int)sizeof note->text,
                  note->text);
    else
        error_set(err, headline, "%s ended, or ran out of time, before it %s", target->program.path,
                  target->config.input_kind == INPUT_SOCKET ? "waited for a client"
                                                            : "came to main in our runtime");
    if (!target->memory.channel->response.attached && !note->is_failed)
        error_remedy(err, "have it start a program that this afl-clang-fast has linked");
    else if (target->config.input_kind == INPUT_SOCKET)
        error_remedy(err, "start the server in the foreground and as one process; for a slow "
                          "start, raise AFL_FORKSRV_INIT_TMOUT, or -t under exec");
    return true;
}

bool diagnose_untaken_input(struct target *target, struct error *err)
{
    static bool has_told;
    const struct input_note *note = &target->memory.channel->response.input_note;
    if (blame_input_kind(target, err)) {
        diagnose_stderr(target, NULL, 0, err);
        return true;
    }
    target->is_known_to_take_input = true;
    if (target->config.input_kind == INPUT_SOCKET && !has_told) {
        int first = (int)strnlen(note->text, sizeof note->text);
        const char *others = memchr(note->text, ',', (size_t)first);
        int rest = others ? first - (int)(others - note->text) : 0;
        log_step("The input goes to the emulated socket %.*s.%s%.*s%s", first - rest, note->text,
                 rest ? " --socket can choose" : "", rest ? rest - 1 : 0, rest ? others + 1 : "",
                 rest ? " instead." : "");
        has_told = true;
    }
    return false;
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
    if (was_loaded && !(has_ended && WIFSIGNALED(wait_status)))
        blame_input_kind(target, err);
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
