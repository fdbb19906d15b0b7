#include "executor/release_cause.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shell.h"
#include "base/text.h"

#define MAX_TRIES 8

#define CALL(name, deed)                                                                           \
    {                                                                                              \
        SYS_##name, #name, deed                                                                    \
    }
static const struct {
    uint32_t number;
    const char *name;
    const char *deed;
} calls[] = {
    CALL(clone, "start a process or a real thread"),
    CALL(clone3, "start a process or a real thread"),
    CALL(exit, "end a thread that others depend on"),
    CALL(execve, "execute another program"),
    CALL(kill, "send a signal"),
    CALL(tgkill, "send a signal"),
    CALL(rt_sigtimedwait, "wait for a signal"),
    CALL(rt_sigsuspend, "wait for a signal"),
    CALL(setitimer, "set a timer within the timeout"),
    CALL(timer_settime, "set a timer within the timeout"),
    CALL(timer_create, "make an unusual timer"),
    CALL(prlimit64, "change a limit"),
    CALL(setpriority, "change their scheduling"),
    CALL(sched_setaffinity, "change their scheduling"),
    CALL(sched_setscheduler, "change their scheduling"),
    CALL(setsid, "leave their process group"),
    CALL(setpgid, "leave their process group"),
    CALL(setuid, "change their privileges"),
    CALL(setgid, "change their privileges"),
    CALL(setresuid, "change their privileges"),
    CALL(setresgid, "change their privileges"),
    CALL(setgroups, "change their privileges"),
    CALL(capset, "change their privileges"),
    CALL(chroot, "confine themselves"),
    CALL(unshare, "confine themselves"),
    CALL(seccomp, "confine themselves"),
    CALL(prctl, "change their process"),
    CALL(openat, "write to a file of /proc, or meet at a named pipe"),
    CALL(mknodat, "make a special file"),
    CALL(fcntl, "control a descriptor"),
    CALL(ioctl, "control a device"),
    CALL(shmget, "use System V memory"),
    CALL(shmat, "use System V memory"),
    CALL(mlock, "lock memory"),
    CALL(brk, "shrink the heap from before main"),
    CALL(mmap, "map over memory from before main"),
    CALL(munmap, "unmap memory from before main"),
    CALL(mremap, "move memory from before main"),
    CALL(madvise, "discard memory from before main"),
    CALL(mprotect, "protect memory from before main"),
    CALL(futex, "wait in a way that needs real threads"),
    CALL(read, "wait in a way that needs real threads"),
    CALL(write, "wait in a way that needs real threads"),
#ifdef SYS_alarm
    CALL(alarm, "set a timer within the timeout"),
    CALL(fork, "start a process"),
    CALL(vfork, "start a process"),
#endif
};

static void append_deed(struct text_buffer *text, const struct reset_report *report)
{
    if (report->signal) {
        text_append(text, "get a signal (%s", strsignal((int)report->signal));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].number == report->call) {
            text_append(text, "%s (%s", calls[i].deed, calls[i].name);
            return;
        }
    }
    text_append(text, "make a rare system call (number %" PRIu32, report->call);
}

/* addr2line prints FILE:LINE for the address, and again for each function that it was inlined in.
 */
static bool append_line(struct text_buffer *text, const char *module, uint64_t offset)
{
    struct text_buffer command = { 0 };
    shell_append(&command, "set -- -i -e ", module);
    text_append(&command,
                " %#" PRIx64 "; { llvm-addr2line \"$@\" || addr2line \"$@\"; } 2>/dev/null",
                offset);
    FILE *answer = popen(command.text, "re"); // NOLINT(cert-env33-c): the one word is quoted
    free(command.text);

    char line[PATH_MAX];
    bool is_found = false;
    while (answer && !is_found && fgets(line, sizeof line, answer)) {
        char *colon = strrchr(line, ':');
        is_found = colon && strtoul(colon + 1, NULL, 10) > 0 && !strstr(line, "/compiler-rt/") &&
                   !strstr(line, "/include/c++/") && !starts_with(line, "/usr/include/");
        if (is_found) {
            colon[strcspn(colon, " \n")] = '\0';
            text_append(text, ", at %s", path_name(line));
        }
    }
    if (answer)
        pclose(answer);
    return is_found;
}

static void append_place(struct text_buffer *text, struct reset_report *report)
{
    uint32_t count = MIN(report->frame_count, RELEASE_MAX_FRAMES);
    for (struct release_frame *frame = report->frames; frame < report->frames + count; frame++) {
        frame->module[sizeof frame->module - 1] = '\0';
        if (append_line(text, frame->module, frame->offset))
            return;
    }
    if (count > 0)
        text_append(text, "; build with -g to see where");
}

char *release_cause(struct probe *probe, const struct batch *batch)
{
    struct reset_report *report = &probe->server->target->memory.channel->response.reset;
    struct text_buffer text = { 0 };
    server_stop(probe->server);
    report->wants_frames = true;
    report->frame_count = 0;
    for (size_t i = 1; i <= MIN(batch->done, MAX_TRIES) && report->frame_count == 0; i++)
        if (batch->runs[batch->done - i].result.outcome == OUTCOME_OK)
            probe_run(probe, &batch->runs[batch->done - i], MODE_RESET);
    server_stop(probe->server);
    report->wants_frames = false;

    if (!report->call && !report->signal)
        return text_copy("leave a file named after the process, or too much memory");
    append_deed(&text, report);
    append_place(&text, report);
    text_append(&text, ")");
    return text.text;
}
