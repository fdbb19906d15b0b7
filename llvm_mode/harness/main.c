/* The main function for a libFuzzer harness, linked by -fsanitize=fuzzer.
 *
 * Under a fuzzer it starts the fork server once the harness is initialised, and then runs input
 * after input in one process. By itself it runs the files and folders that it is given, or else
 * standard input. Nothing here is instrumented. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "llvm_mode/harness/feed.h"
#include "llvm_mode/harness/output.h"
#include "llvm_mode/runtime/entry.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

/* Asks the fuzzer for inputs in shared memory. */
int __afl_sharedmem_fuzzing = 1;

struct plan {
    unsigned iterations;
    char **paths;
    size_t path_count;
};

static bool is_number(const char *text)
{
    return *text && text[strspn(text, "0123456789")] == '\0';
}

/* "N" and "-N" give the iterations per process. "-" and libFuzzer's flags need nothing done. */
static struct plan plan_from_arguments(int argc, char **argv)
{
    struct plan plan = { .iterations = HARNESS_ITERATIONS,
                         .paths = calloc((size_t)argc + 1, sizeof *plan.paths) };
    if (!plan.paths)
        abort();
    for (int i = 1; i < argc; i++) {
        bool is_flag = argv[i][0] == '-';
        const char *digits = argv[i] + is_flag;
        if (is_number(digits) && (is_flag || access(argv[i], F_OK) != 0)) {
            unsigned long count = strtoul(digits, NULL, 10);
            if (count > 0)
                plan.iterations = count < INT32_MAX ? (unsigned)count : INT32_MAX;
        } else if (!is_flag) {
            plan.paths[plan.path_count++] = argv[i];
        }
    }
    return plan;
}

static void run_from_shared_memory(unsigned iterations)
{
    while (__afl_persistent_loop(iterations))
        feed_bytes(__afl_fuzz_ptr, *__afl_fuzz_len);
}

static void run_from_stdin(unsigned iterations)
{
    static unsigned char buffer[INPUT_MAX_BYTES];
    while (__afl_persistent_loop(iterations))
        feed_bytes(buffer, __mobfuzz_read_stdin(buffer, sizeof buffer));
}

/* Without a fuzzer the loop turns once. With one, the path is @@ and changes on every turn. */
static bool run_from_paths(const struct plan *plan)
{
    bool all_read = true;
    while (__afl_persistent_loop(plan->iterations))
        for (size_t i = 0; i < plan->path_count; i++)
            all_read &= feed_path(plan->paths[i]);
    return all_read;
}

int main(int argc, char **argv)
{
    /* A fuzzer looks for these in the file, and then turns on the two modes. */
    __asm__ volatile("" : : "r"("##SIG_AFL_PERSISTENT##"), "r"("##SIG_AFL_DEFER_FORKSRV##"));

    output_redirect();
    bool initialize_in_child = getenv("AFL_DRIVER_DONT_DEFER") != NULL;
    if (initialize_in_child)
        __afl_manual_init();
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    struct plan plan = plan_from_arguments(argc, argv);
    if (!initialize_in_child)
        __afl_manual_init();

    bool all_read = true;
    if (__afl_fuzz_ptr)
        run_from_shared_memory(plan.iterations);
    else if (plan.path_count > 0)
        all_read = run_from_paths(&plan);
    else
        run_from_stdin(plan.iterations);
    free(plan.paths);
    return all_read ? EXIT_SUCCESS : EXIT_FAILURE;
}
