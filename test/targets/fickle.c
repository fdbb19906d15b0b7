/* Usage: fickle HABIT, with the input on stdin. Its runs depend on more than their input.
 * With -DPERSISTENT it is a harness. */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* How often any process has called this with that name. */
static long count_in_file(const char *name)
{
    int fd = open(name, O_WRONLY | O_APPEND | O_CREAT, 0600);
    long count = write(fd, "x", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : 0;
    close(fd);
    return count;
}

static void before_runtime(int argc, char **argv)
{
    if (!strcmp(argv[argc - 1], "false-starts") && count_in_file("starts") % 3 == 1)
        kill(getpid(), SIGSEGV);
}
__attribute__((section(".preinit_array"), used)) static void (*hook)(int, char **) = before_runtime;

static void die_saying(const char *words)
{
    fprintf(stderr, "%s\n", words);
    abort();
}

static void overflow(void)
{
    volatile size_t size = 4;
    char *block = malloc(size);
    ((volatile char *)block)[size] = 1;
    free(block);
}

/* Only a process's first run pays for it, as for the page faults of a large table. */
static void warm_up_slowly(void)
{
    char name[32];
    snprintf(name, sizeof name, "warm-%x", getpid());

    /* A choice would show in the trace, and the compiler makes one of dividing a small constant. */
    volatile long two = 2;
    usleep(60000 * (two / (count_in_file(name) + 1)));
}

static void name_file_after_process(void)
{
    char name[32];
    snprintf(name, sizeof name, "own-%d", getpid());
    if (close(open(name, O_WRONLY | O_CREAT | O_EXCL, 0600)) != 0)
        abort();
}

static void outgrow_own_limit(rlim_t bytes)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ bytes, bytes });
    for (;;)
        count_in_file("large");
}

/* Every run speaks, so that an earlier one's words could be taken for the last one's. */
static void speak_through_path(const char *mode, bool dies)
{
    fputs("first\n", stderr);
    fflush(stderr);
    FILE *stream = fopen("/dev/stderr", mode);
    fputs(dies ? "last words\n" : "a much longer line, of a run that goes well\n", stream);
    fclose(stream);
    if (dies)
        abort();
}

static void limit_files(const char *habit, char first, bool is_changed)
{
    if (!strcmp(habit, "small-files")) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
        fputs("a complaint\n", stderr);
    }
    if (!strcmp(habit, "checked-writes")) {
        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
        if (is_changed && fputs("a complaint\n", stderr) < 0)
            abort();
    }
    if (!strcmp(habit, "outgrow-once") && is_changed && count_in_file("lock") == 1)
        outgrow_own_limit(4);
    if (!strcmp(habit, "roomy-limit") && first == 'X') {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, 1 << 20 });
        die_saying("died within the limit");
    }
}

static void replace_streams(const char *habit, char first)
{
    if (!strncmp(habit, "reopen-", strlen("reopen-")))
        speak_through_path(habit + strlen("reopen-"), first == 'X');
    if (!strcmp(habit, "no-stderr")) {
        fclose(stderr);
        stderr = NULL;
        alarm(100);
    }
    if (!strcmp(habit, "full-stdout")) {
        dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
        for (int line = 0; line < 2000; line++)
            printf("line %d\n", line);
        if (!ferror(stdout))
            abort();
    }
}

static void exit_quietly(int number)
{
    _exit(number);
}

static void run_one(const char *habit)
{
    char input[16] = "";
    if (read(STDIN_FILENO, input, sizeof input - 1) < 0 || !strcmp(habit, "deaf"))
        return;
    const char *nth = getenv("NTH");
    bool is_changed = strcmp(input, "seed") != 0;

    if (!strcmp(habit, "lock") && input[0] == 'X' && count_in_file("lock") == 1)
        die_saying("died holding the lock");
    if (!strcmp(habit, "nth") && count_in_file("runs") == strtol(nth ? nth : "", NULL, 10))
        die_saying("died this once");
    if (!strcmp(habit, "overflow-once") && count_in_file("runs") == 100)
        overflow();
    if (!strcmp(habit, "tidy") && signal(SIGABRT, exit_quietly) != SIG_ERR && input[0] == 'X')
        overflow();
    if (!strcmp(habit, "chatter") && input[0] == 'X') {
        for (int line = 0; line < 500000; line++)
            fprintf(stderr, "line %d\n", line);
        abort();
    }
    limit_files(habit, input[0], is_changed);
    replace_streams(habit, input[0]);
    if (!strcmp(habit, "cold"))
        warm_up_slowly();
    if (!strcmp(habit, "cold") && input[0] == 'X')
        abort();
    if (!strcmp(habit, "own-file"))
        name_file_after_process();
    while (!strcmp(habit, "stuck") && is_changed)
        pause();
}

int main(int argc, char **argv)
{
#ifdef PERSISTENT
    while (__AFL_LOOP(1000))
#endif
        run_one(argv[argc - 1]);
    return 0;
}
