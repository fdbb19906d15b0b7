#include "llvm_mode/harness/command_line.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/harness/backtrace.h"
#include "llvm_mode/harness/feed.h"
#include "llvm_mode/harness/output.h"
#include "llvm_mode/harness/watch.h"
#include "llvm_mode/runtime/entry.h"

/* Not afl-fuzz, which may be AFL++'s. */
#define ENGINE_NAME "afl-mobfuzz"

/* The compiler command adds its own folder to the link. */
extern const char __mobfuzz_commands_folder[] __attribute__((weak, visibility("hidden")));

/* One of these is in a program that is built for llvm-cov or gcov. */
extern void __llvm_profile_write_file(void) __attribute__((weak));
extern void llvm_gcov_init(void) __attribute__((weak));
extern void __gcov_init(void) __attribute__((weak));

extern const char __start___libfuzzer_extra_counters[] __attribute__((weak));

static struct libfuzzer_flags flags;
static char **typed_argv;
static uint64_t runs_done;
static uint64_t slowest_ms;

/* Before a harness's own main, or LLVMFuzzerInitialize, can change them. */
__attribute__((constructor)) static void keep_typed_arguments(int argc, char **argv)
{
    typed_argv = allocate((size_t)argc + 2, sizeof *typed_argv);
    for (int i = 0; i < argc; i++)
        typed_argv[i] = strdup(argv[i]);
}

static size_t length_of(char *const *list)
{
    size_t length = 0;
    while (list[length])
        length++;
    return length;
}

static const char **engine_arguments(char *const *arguments, const char *own_path)
{
    size_t typed_count = length_of(typed_argv + 1);
    const char **list = allocate(flags.argument_count + typed_count + 5, sizeof *list);
    const char **next = list;
    *next++ = ENGINE_NAME;
    *next++ = LIBFUZZER_OPTION;
    for (size_t i = 0; i < flags.argument_count; i++)
        if (strncmp(arguments[i], "--", 2) != 0)
            *next++ = arguments[i];
    *next++ = "--";
    *next++ = own_path;
    memcpy(next, typed_argv + 1, typed_count * sizeof *list);
    return list;
}

static void try_engine_in(const char *folder, int length, const char **list)
{
    static char path[PATH_MAX + sizeof "/" ENGINE_NAME];
    snprintf(path, sizeof path, "%.*s/" ENGINE_NAME, length, folder);
    execv(path, (char **)list);
}

static int become_engine(char *const *arguments)
{
    static char own_path[PATH_MAX];
    if (!realpath("/proc/self/exe", own_path)) {
        fprintf(stderr, "ERROR: cannot read /proc/self/exe: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    if (__start___libfuzzer_extra_counters)
        fputs("WARNING: the counters in __libfuzzer_extra_counters are ignored\n", stderr);
    const char **list = engine_arguments(arguments, own_path);
    fflush(NULL);

    const char *chosen = getenv("MOBFUZZ_ENGINE");
    if (chosen && *chosen) {
        execvp(chosen, (char **)list);
        fprintf(stderr, "ERROR: cannot run the fuzzing engine %s, which MOBFUZZ_ENGINE names: %s\n",
                chosen, strerror(errno));
    } else {
        try_engine_in(own_path, (int)(strrchr(own_path, '/') - own_path), list);
        if (__mobfuzz_commands_folder)
            try_engine_in(__mobfuzz_commands_folder, PATH_MAX, list);
        execvp(ENGINE_NAME, (char **)list);
        fputs("ERROR: cannot find the fuzzing engine, " ENGINE_NAME ". Copy it beside this "
              "harness, put it on PATH, or set MOBFUZZ_ENGINE to its path.\n",
              stderr);
    }
    free(list);
    return EXIT_FAILURE;
}

static void run_file(const char *path, const uint8_t *data, size_t size)
{
    dprintf(output_report_fd, "Running: %s\n", path);
    uint64_t started_ms = clock_now_ms();
    for (int64_t run = 0; run < MAX(flags.runs, 1); run++, runs_done++)
        watch_run(data, flags.max_len > 0 ? MIN(size, (uint64_t)flags.max_len) : size);
    uint64_t took_ms = clock_now_ms() - started_ms;
    slowest_ms = MAX(slowest_ms, took_ms / (uint64_t)MAX(flags.runs, 1));
    dprintf(output_report_fd, "Executed %s in %" PRIu64 " ms\n", path, took_ms);
}

/* It is written at a normal exit, which a fuzzer's processes seldom have. */
static bool has_profile(void)
{
    return __llvm_profile_write_file || llvm_gcov_init || __gcov_init;
}

/* The leak checker would have its say at exit. */
static int finish(bool ok)
{
    watch_await_report();
    int status = ok ? EXIT_SUCCESS : EXIT_FAILURE;
    if (flags.detect_leaks || !__sanitizer_get_ownership || has_profile())
        return status;
    fflush(NULL);
    _exit(status);
}

static int run_files(const char *program)
{
    fprintf(stderr, "%s: Running %zu inputs %" PRId64 " time(s) each.\n", program, flags.path_count,
            MAX(flags.runs, 1));
    backtrace_prepare();
    watch_start(&flags, false);
    uint64_t started_ms = clock_now_ms();
    bool all_read = true;
    for (size_t i = 0; i < flags.path_count; i++)
        all_read &= feed_path(flags.paths[i], run_file);
    dprintf(output_report_fd, "*** NOTE: fuzzing was not performed: those inputs were only run.\n");
    if (flags.print_final_stats)
        libfuzzer_print_stats(output_report_fd, runs_done, 0, slowest_ms / 1000,
                              clock_now_ms() - started_ms);
    return finish(all_read);
}

static bool only_runs_files(void)
{
    if (flags.merge || flags.minimize_crash || flags.cleanse_crash || flags.path_count == 0)
        return false;
    if (flags.runs == 0 && has_profile())
        return true;
    for (size_t i = 0; i < flags.path_count; i++)
        if (access(flags.paths[i], F_OK) != 0 || is_folder(flags.paths[i]))
            return false;
    return true;
}

int command_line_follow(char *const *argv)
{
    if (!libfuzzer_flags_read(&flags, argv + 1, stderr))
        return EXIT_FAILURE;
    if (flags.help) {
        libfuzzer_flags_print_help(argv[0], stderr);
        return EXIT_SUCCESS;
    }
    return only_runs_files() ? run_files(argv[0]) : become_engine(argv + 1);
}

int command_line_serve(char *const *argv)
{
    static unsigned char buffer[INPUT_MAX_BYTES];
    unsetenv(LIBFUZZER_VARIABLE);
    libfuzzer_flags_read(&flags, argv + 1, NULL);
    backtrace_prepare();
    fflush(NULL);
    __afl_manual_init();
    watch_start(&flags, true);
    while (__afl_persistent_loop(HARNESS_ITERATIONS)) {
        if (__afl_fuzz_ptr)
            watch_run(__afl_fuzz_ptr, *__afl_fuzz_len);
        else
            watch_run(buffer, __mobfuzz_read_stdin(buffer, sizeof buffer));
    }
    fflush(NULL); /* the fuzzer may not wait for the exit handlers */
    return finish(true);
}
