/* Ends, or treats its surroundings, as its input says. With -DPERSISTENT it is a harness.
 * With -DMOCK_CLOCK it has a clock that stands still, as harnesses do to be repeatable. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef MOCK_CLOCK
int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){ .tv_sec = 1 };
    return 0;
}
#endif

static void await_go(void)
{
    FILE *note = fopen("waiter", "w");
    fprintf(note, "%d %d\n", getppid(), getpid());
    fclose(note);
    while (access("go", F_OK))
        usleep(1000);
}

static void leave_sleeper(void)
{
    pid_t sleeper = fork();
    if (sleeper == 0)
        for (;;)
            pause();
    FILE *list = fopen("sleepers", "a");
    fprintf(list, "%d\n", sleeper);
    fclose(list);
}

/* Fills the start of each writable part of the fuzzer's memory file. */
static void scribble(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "rw-s") && strstr(line, "memfd:mobfuzz"))
            memset((void *)strtoul(line, NULL, 16), 0xee, 4096);
    fclose(maps);
}

static void obey(const char *deed)
{
    const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    if (!strcmp(deed, "abort"))
        abort();
    if (!strcmp(deed, "fault"))
        *(volatile char *)mmap(NULL, 1, PROT_NONE, anonymous, -1, 0) = 1;
    if (!strcmp(deed, "exit"))
        exit(42);
    if (strstr(deed, "sleeper"))
        leave_sleeper();
    while (strstr(deed, "hang"))
        pause();
    while (!strcmp(deed, "chatter"))
        puts("on and on");
    if (strstr(deed, "kill-server"))
        kill(getppid(), SIGKILL);
    if (!strcmp(deed, "await-go"))
        await_go();
    if (!strcmp(deed, "grow-heap") && sbrk(40 << 20) == MAP_FAILED)
        exit(42);
    if (!strcmp(deed, "map") && mmap(NULL, 40 << 20, PROT_NONE, anonymous, -1, 0) == MAP_FAILED)
        exit(42);
    if (!strcmp(deed, "scribble"))
        scribble();
    if (!strcmp(deed, "close-others"))
        for (int fd = 3; fd < 1024; fd++)
            close(fd);
}

static void run_one(const char *path)
{
    char deed[64] = "";
    FILE *input = path ? fopen(path, "r") : stdin;
    if (read(fileno(input), deed, sizeof deed - 1) < 0)
        abort();
    if (path)
        fclose(input);
    obey(deed);
}

int main(int argc, char **argv)
{
    (void)argc;
#ifdef PERSISTENT
    while (__AFL_LOOP(3))
#endif
        run_one(argv[1]);
    return 0;
}
