#include "llvm_mode/harness/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "llvm_mode/harness/command_line.h"
#include "llvm_mode/harness/mutator.h"
#include "llvm_mode/harness/output.h"
#include "llvm_mode/runtime/entry.h"
#include "protocol/afl.h"
#include "protocol/channel.h"
#include "protocol/harness_mutator.h"
#include "protocol/libfuzzer.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

/* Asks the fuzzer for inputs in shared memory. */
int __afl_sharedmem_fuzzing = 1;

struct plan {
    unsigned iterations;
    char **paths;
    size_t path_count;
};

static bool has_fuzzer(void)
{
    return getenv(TREE_VARIABLE) || getenv(CHANNEL_VARIABLE) || getenv(AFL_MAP_VARIABLE);
}

static bool is_number(const char *text)
{
    return *text && text[strspn(text, "0123456789")] == '\0';
}

/* "N" and "-N" give the iterations per process. "-" and other flags need nothing done. The paths
 * are gathered at the start of the list. */
static struct plan plan_from_arguments(char **arguments)
{
    struct plan plan = { .iterations = HARNESS_ITERATIONS, .paths = arguments };
    for (; *arguments; arguments++) {
        bool is_flag = **arguments == '-';
        const char *digits = *arguments + is_flag;
        if (is_number(digits) && (is_flag || access(*arguments, F_OK) != 0)) {
            unsigned long count = strtoul(digits, NULL, 10);
            if (count > 0)
                plan.iterations = count < INT32_MAX ? (unsigned)count : INT32_MAX;
        } else if (!is_flag) {
            plan.paths[plan.path_count++] = *arguments;
        } else if (*digits && !has_fuzzer()) {
            fprintf(stderr,
                    "WARNING: %s is none of libFuzzer's flags, so nothing is fuzzed. "
                    "-help=1 lists them.\n",
                    *arguments);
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
            all_read &= feed_path(plan->paths[i], feed_named);
    return all_read;
}

/* libFuzzer would fuzz here. */
static void tell_how_to_fuzz(const char *program, const struct plan *plan)
{
    if (plan->path_count == 0 && isatty(STDIN_FILENO))
        fprintf(stderr, "[*] Running standard input once. To fuzz: %s -runs=-1\n", program);
    else if (plan->path_count > 0 && is_folder(plan->paths[0]))
        fprintf(stderr, "[*] Running each file once. To fuzz: %s -runs=-1 %s\n", program,
                plan->paths[0]);
}

static int run_plan(char **argv)
{
    struct plan plan = plan_from_arguments(argv + 1);
    if (!has_fuzzer())
        tell_how_to_fuzz(argv[0], &plan);
    __afl_manual_init();

    bool all_read = true;
    if (__afl_fuzz_ptr)
        run_from_shared_memory(plan.iterations);
    else if (plan.path_count > 0)
        all_read = run_from_paths(&plan);
    else
        run_from_stdin(plan.iterations);
    return all_read ? EXIT_SUCCESS : EXIT_FAILURE;
}

int __mobfuzz_drive(int *argc, char ***argv, test_function *test, bool always_libfuzzer)
{
    /* A fuzzer looks for these in the file, and then turns on the two modes. */
    __asm__ volatile("" : : "r"("##SIG_AFL_PERSISTENT##"), "r"("##SIG_AFL_DEFER_FORKSRV##"));

    feed_test = test;
    output_redirect();
    if (getenv("AFL_DRIVER_DONT_DEFER"))
        __afl_manual_init();

    /* Flags that the harness adds for libFuzzer must not change how a file is replayed. */
    always_libfuzzer |= *argc > 0 && libfuzzer_flags_are_among(*argv + 1);
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(argc, argv);
    static char **arguments; /* static, so that a leak checker sees it in use */
    arguments = allocate((size_t)*argc + 2, sizeof *arguments);
    memcpy(arguments, *argv, (size_t)*argc * sizeof *arguments);

    if (getenv(MUTATOR_VARIABLE))
        mutator_serve();
    if (getenv(LIBFUZZER_VARIABLE))
        return command_line_serve(arguments);
    return always_libfuzzer && !has_fuzzer() ? command_line_follow(arguments) : run_plan(arguments);
}

__attribute__((weak)) int LLVMFuzzerRunDriver(int *argc, char ***argv, test_function *test)
{
    exit(__mobfuzz_drive(argc, argv, test, true));
}
