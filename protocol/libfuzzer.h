/* libFuzzer's command line, as a harness and afl-fuzz share its work.
 *
 * The harness reads the flags first and runs single files itself. For all else it becomes
 *
 *     afl-mobfuzz --libfuzzer FLAGS AND PATHS -- HARNESS ARGUMENTS
 *
 * where the first list is what LLVMFuzzerInitialize has left, and the second what the user typed.
 * That starts the harness again as its target. The harness then reports each fault on standard
 * error, as libFuzzer does, and the fuzzer saves the input. */
#ifndef MOBFUZZ_PROTOCOL_LIBFUZZER_H
#define MOBFUZZ_PROTOCOL_LIBFUZZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LIBFUZZER_OPTION "--libfuzzer"

/* Set for such a target. Under any other fuzzer a harness pays no heed to libFuzzer's flags. */
#define LIBFUZZER_VARIABLE "__MOBFUZZ_LIBFUZZER"

/* How that target exits after a report of its own. Any other status but 0 is a sanitizer's. */
enum reported_fault { REPORTED_ERROR = 200, REPORTED_LEAK, REPORTED_TIMEOUT, REPORTED_MEMORY };

enum { LIBFUZZER_EXIT_MEMORY = 71, LIBFUZZER_EXIT_INTERRUPTED = 72 };

/* Each has the name of its flag. Text points into the arguments, and is NULL if not given. */
struct libfuzzer_flags {
    int64_t runs, max_total_time, max_len, seed, only_ascii, reload;
    int64_t timeout, rss_limit_mb, malloc_limit_mb, detect_leaks, error_exitcode, timeout_exitcode;
    int64_t merge, minimize_crash, cleanse_crash;
    int64_t jobs, workers, fork, ignore_crashes, ignore_timeouts, ignore_ooms;
    int64_t close_fd_mask, verbosity, print_final_stats, create_missing_dirs;
    int64_t help, ignore_remaining_args;
    const char *dict, *seed_inputs, *stop_file, *artifact_prefix, *exact_artifact_path;

    const char **paths; /* the caller frees the array */
    size_t path_count;
    size_t argument_count; /* before those that -ignore_remaining_args hides */
};

/* The arguments come without the program's name, and end in NULL. */
bool libfuzzer_flags_are_among(char *const *arguments);

/* Writes a line for each flag that will have no effect to `complaints`, unless that is NULL.
 * False, after such a line, if a number is wanted and none is given. */
bool libfuzzer_flags_read(struct libfuzzer_flags *flags, char *const *arguments, FILE *complaints);

void libfuzzer_flags_print_help(const char *program, FILE *out);

/* Of this process, or of a descendant that has ended. */
long libfuzzer_peak_mib(void);

/* For -print_final_stats. */
void libfuzzer_print_stats(int fd, uint64_t runs, uint64_t new_units, uint64_t slowest_seconds,
                           uint64_t elapsed_ms);

/* The status that the user sees for one of the target's. */
int libfuzzer_exit_status(const struct libfuzzer_flags *flags, int targets_status);

#endif
