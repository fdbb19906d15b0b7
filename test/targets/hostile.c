/* Does to its surroundings whatever its input names. With -DPERSISTENT it is a harness, and with
 * -DDEFERRED and a second argument it starts its fork server in a bad state. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define MIB (1u << 20)

static void *volatile kept;

static void leave_process(bool as_daemon)
{
    pid_t child = fork();
    if (child == 0) {
        if (as_daemon)
            setsid();
        for (int fd = 0; as_daemon && fd < 1024; fd++)
            close(fd);
        for (;;)
            pause();
    }
    while (as_daemon && getsid(child) != child)
        usleep(100);
    FILE *list = fopen("left", "a");
    fprintf(list, "%d\n", child);
    fclose(list);
}

static void take_memory(unsigned mib)
{
    for (; mib > 0; mib--)
        kept = memset(malloc(MIB), 1, MIB);
}

/* Over the beginning of every megabyte that is shared and writable. */
static void scribble(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        char *at = (char *)strtoul(line, &rest, 16);
        const char *end = (char *)strtoul(rest + 1, NULL, 16);
        for (; strstr(line, "rw-s") && strstr(line, "mobfuzz") && at + MIB < end; at += MIB)
            memset(at, 0x5a, MIB / 4);
    }
    fclose(maps);
}

/* Refuses to work if an earlier run's output is still there. */
static void litter(const char *path)
{
    char name[4096];
    snprintf(name, sizeof name, "%s.out", path);
    if (mkdir(name, 0700) != 0)
        abort();
    snprintf(name, sizeof name, "%s.out/part", path);
    close(open(name, O_WRONLY | O_CREAT, 0600));
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void obey(const char *deed, const char *path)
{
    pthread_t thread;
    if (strstr(deed, "daemon") || strstr(deed, "child"))
        leave_process(strstr(deed, "daemon"));
    if (strstr(deed, "greedy"))
        take_memory(1024);
    if (strstr(deed, "leak")) {
        take_memory(16);
        usleep(15000);
    }
    if (strstr(deed, "scribble"))
        scribble();
    if (strstr(deed, "litter"))
        litter(path);
    if (strstr(deed, "unlink"))
        unlink(path);
    if (strstr(deed, "rename"))
        rename(path, "moved");
    if (strstr(deed, "rewrite"))
        fclose(fopen(path, "w"));
    if (strstr(deed, "thread"))
        pthread_create(&thread, NULL, idle, NULL);
    if (strstr(deed, "exec"))
        execl("/bin/true", "true", NULL);
    if (strstr(deed, "reuse"))
        for (int fd = 3; fd < 1024; fd++)
            dup2(STDERR_FILENO, fd);
    if (strstr(deed, "pester"))
        kill(getppid(), SIGTERM);
    if (strstr(deed, "chdir") && chdir("/") != 0)
        abort();
    if (strstr(deed, "abort"))
        abort();
    if (strstr(deed, "status"))
        exit(86);
    while (strstr(deed, "hang"))
        pause();
    while (strstr(deed, "await") && access("go", F_OK) != 0)
        usleep(1000);
}

/* All that a program might do to itself before a deferred start. */
static void prepare_badly(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGALRM);
    sigprocmask(SIG_BLOCK, &all, NULL);
    signal(SIGCHLD, SIG_IGN);
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 200000 }, NULL);
}

static void run_one(const char *path)
{
    char deed[64] = "";
    FILE *input = fopen(path, "r");
    if (!input || !fgets(deed, sizeof deed, input))
        exit(0);
    fclose(input);
    obey(deed, path);
}

int main(int argc, char **argv)
{
    if (argc > 2)
        prepare_badly();
#ifdef DEFERRED
    __AFL_INIT();
#endif
#ifdef PERSISTENT
    while (__AFL_LOOP(100000))
        run_one(argv[1]);
#else
    run_one(argv[1]);
#endif
    return 0;
}
