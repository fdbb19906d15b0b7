/* Preloaded into a program that no fuzzer has instrumented, this runs its main once for each path
 * in the file $REPLAY_LIST, in a fork, with the path as the last argument. That spares the judge an
 * exec for each input, and times the bare target. It prints two means, in microseconds: from the
 * start of main to the exit, and the whole run with its fork.
 *
 * With $REPLAY_WARM, the first leaves out what is only the cost of a new process: page faults,
 * and loading the locale and the time zone. A run ends after $REPLAY_TIMEOUT_MS. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "protocol/newer_linux.h"

#define DEFAULT_TIMEOUT_MS 2000

/* Room that a warm run finds ready. */
#define WARM_HEAP_BYTES  (512 << 10)
#define WARM_STACK_BYTES (128 << 10)

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *, int argc, char **argv, void *init, void *fini,
                           void *loader_fini, void *stack_end);
start_function __libc_start_main;

/* Static because neither main nor an exit handler can be given an argument of ours. */
static main_function *program_main;
static struct {
    uint64_t start_ns;
    uint64_t end_ns; /* 0 after a signal */
} * in_main;         /* shared with the children */

static void note_end_of_main(void)
{
    fflush(stdout);
    in_main->end_ns = clock_now_ns();
}

static void warm_parent(void)
{
    volatile char stack[WARM_STACK_BYTES];
    for (size_t i = sizeof stack; i-- > 0;)
        stack[i] = 0;
    mallopt(M_TOP_PAD, WARM_HEAP_BYTES);
    void *volatile block = malloc(WARM_HEAP_BYTES / 5);
    free(block);
    (void)newlocale(LC_ALL_MASK, "", (locale_t)0);
    tzset();
}

static void fault_in_all_memory(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        abort();
    for (char line[PATH_MAX + 128]; fgets(line, sizeof line, maps);) {
        char *rest = NULL;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, &rest, 16);
        madvise((void *)start, end - start,
                rest[2] == 'w' ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
    }
    fclose(maps);
}

static void start_timer(void)
{
    const char *given = getenv("REPLAY_TIMEOUT_MS");
    long ms = given ? strtol(given, NULL, 10) : DEFAULT_TIMEOUT_MS;
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { ms / 1000, ms % 1000 * 1000 } },
              NULL);
}

static int run_quietly(int argc, char **argv, char **environment)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0 || dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0)
        return EXIT_FAILURE;
    if (getenv("REPLAY_WARM"))
        fault_in_all_memory();
    start_timer();
    atexit(note_end_of_main);
    in_main->start_ns = clock_now_ns();
    return program_main(argc, argv, environment);
}

static int replay(int argc, char **argv, char **environment)
{
    static char path[PATH_MAX];
    const char *list_path = getenv("REPLAY_LIST");
    FILE *list = list_path ? fopen(list_path, "r") : NULL;
    in_main =
        mmap(NULL, sizeof *in_main, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!list || in_main == MAP_FAILED)
        abort();
    if (getenv("REPLAY_WARM"))
        warm_parent();

    uint64_t start_ns = clock_now_ns();
    uint64_t main_total_ns = 0;
    double runs = 0;
    while (fgets(path, sizeof path, list)) {
        path[strcspn(path, "\n")] = '\0';
        argv[argc - 1] = path;
        in_main->end_ns = 0;
        pid_t child = fork();
        if (child == 0) {
            /* Or the child's exit would seek the descriptor that it shares with us. */
            close(fileno(list));
            exit(run_quietly(argc, argv, environment));
        }
        if (child < 0 || waitpid(child, NULL, 0) < 0)
            abort();
        main_total_ns += (in_main->end_ns ? in_main->end_ns : clock_now_ns()) - in_main->start_ns;
        runs++;
    }
    fclose(list);
    printf("%.3f %.3f\n", (double)main_total_ns / NS_PER_US / runs,
           (double)(clock_now_ns() - start_ns) / NS_PER_US / runs);
    return EXIT_SUCCESS;
}

int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                      void *loader_fini, void *stack_end)
{
    start_function *real_start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    program_main = main;
    return real_start(replay, argc, argv, init, fini, loader_fini, stack_end);
}
