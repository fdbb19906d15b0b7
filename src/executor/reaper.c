#include "executor/reaper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/syscall.h"

#define HEADLINE "Unable to start a process"

/* Among the others are the output folder's lock, and pipes whose readers wait for their end. */
static void keep_only(int fd)
{
    dup2(fd, STDIN_FILENO);
    if (syscall(SYS_close_range, STDIN_FILENO + 1, ~0u, 0) == 0)
        return;
    for (int other = STDIN_FILENO + 1; other < sysconf(_SC_OPEN_MAX); other++)
        close(other);
}

static _Noreturn void reap(const struct leftovers *leftovers, int lifeline)
{
    /* Out of reach of what is sent to the command's name or process group. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "mobfuzz-keeper");
    keep_only(lifeline);

    char nothing;
    while (read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR)
        continue;
    process_tree_kill_all(&leftovers->tree);
    unlink(leftovers->temporary_file);
    input_place_discard(leftovers->scratch_folder, leftovers->input_file);
    _exit(0);
}

bool reaper_start(struct reaper *reaper, struct error *err)
{
    *reaper = (struct reaper){ .leftovers = sys_map(sizeof *reaper->leftovers, MAP_SHARED) };
    int ends[2];
    if (!reaper->leftovers)
        errno = ENOMEM;
    if (!reaper->leftovers || pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno(err, HEADLINE, "prepare for cleaning up");
    process_tree_init(&reaper->leftovers->tree);

    pid_t id = fork();
    if (id == 0)
        reap(reaper->leftovers, ends[0]);
    if (id < 0) {
        error_from_errno(err, HEADLINE, "fork");
        close(ends[1]);
    } else {
        reaper->id = id;
        reaper->lifeline = ends[1];
    }
    close(ends[0]);
    return id > 0;
}

void reaper_dismiss(struct reaper *reaper)
{
    if (signal_process(reaper->id, SIGKILL)) {
        waitpid(reaper->id, NULL, 0);
        close(reaper->lifeline);
    }
    if (reaper->leftovers)
        sys_unmap(reaper->leftovers, sizeof *reaper->leftovers);
    *reaper = (struct reaper){ 0 };
}
