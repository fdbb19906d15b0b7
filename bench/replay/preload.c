/* Preloaded into a program that no fuzzer has instrumented, this runs its main once for each path
 * in the file $REPLAY_LIST, in a fork, with the path as the last argument. That spares the judge an
 * exec for each input, and times the bare target. It prints two means, in microseconds: from the
 * start of main to the exit, and the whole run with its fork. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define TIMEOUT_SECONDS 2

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *, int argc, char **argv, void *init, void *fini,
                           void *loader_fini, void *stack_end);
start_function __libc_start_main;

/* Static because neither main nor an exit handler can be given an argument of ours. */
static main_function *program_main;
static uint64_t main_start_ns;
static uint64_t *main_total_ns; /* shared with the children */

static void add_time_in_main(void)
{
    fflush(stdout);
    *main_total_ns += clock_now_ns() - main_start_ns;
}

static int run_quietly(int argc, char **argv, char **environment)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0 || dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0)
        return EXIT_FAILURE;
    alarm(TIMEOUT_SECONDS);
    atexit(add_time_in_main);
    main_start_ns = clock_now_ns();
    return program_main(argc, argv, environment);
}

static int replay(int argc, char **argv, char **environment)
{
    static char path[PATH_MAX];
    const char *list_path = getenv("REPLAY_LIST");
    FILE *list = list_path ? fopen(list_path, "r") : NULL;
    main_total_ns = mmap(NULL, sizeof *main_total_ns, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!list || main_total_ns == MAP_FAILED)
        abort();

    uint64_t start_ns = clock_now_ns();
    double runs = 0;
    while (fgets(path, sizeof path, list)) {
        path[strcspn(path, "\n")] = '\0';
        argv[argc - 1] = path;
        pid_t child = fork();
        if (child == 0) {
            /* Or the child's exit would seek the descriptor that it shares with us. */
            close(fileno(list));
            exit(run_quietly(argc, argv, environment));
        }
        if (child < 0 || waitpid(child, NULL, 0) < 0)
            abort();
        runs++;
    }
    fclose(list);
    printf("%.3f %.3f\n", (double)*main_total_ns / NS_PER_US / runs,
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
