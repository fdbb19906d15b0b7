#include "protocol/libfuzzer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

struct flag {
    const char *name;
    size_t offset;
    bool is_text;
    int64_t usual;
    const char *help;
};

#define NUMBER(field, value) #field, offsetof(struct libfuzzer_flags, field), false, value
#define TEXT(field)          #field, offsetof(struct libfuzzer_flags, field), true, 0

/* clang-format off */
static const struct flag rows[] = {
    { NUMBER(runs, -1), "Stop after this many runs; -1 is never. The whole corpus is run first." },
    { NUMBER(max_total_time, 0), "Stop after this many seconds; 0 is never." },
    { TEXT(stop_file), "Stop once this file exists." },
    { NUMBER(max_len, 0), "The longest input, up to 1 MiB. 0 is the longest seed, or 4096." },
    { TEXT(dict), "A dictionary of tokens." },
    { TEXT(seed_inputs), "More seeds: files separated by commas, or @FILE with such a list." },
    { NUMBER(seed, 0), "Seed the random numbers. With -runs, the search repeats exactly." },
    { NUMBER(only_ascii, 0), "Make inputs of printable ASCII and white space only." },
    { NUMBER(reload, 1), "Take in what others add to the first folder." },

    { NUMBER(timeout, 1200), "Seconds after which a run is a fault; 0 is never." },
    { NUMBER(rss_limit_mb, 2048), "Real memory at which a run is a fault; 0 is none." },
    { NUMBER(malloc_limit_mb, 0), "The same for one allocation, with a sanitizer; 0 is as above." },
    { NUMBER(detect_leaks, 1), "Look for leaks after each run, with ASan or LSan." },
    { NUMBER(error_exitcode, 77), "The status after an abort, a leak or a call of exit." },
    { NUMBER(timeout_exitcode, 70), "The status after a timeout." },
    { TEXT(artifact_prefix), "What comes before crash-, leak-, oom- and timeout- in a path." },
    { TEXT(exact_artifact_path), "The whole path instead." },
    { NUMBER(create_missing_dirs, 0), "Create the folders of those, and the first corpus folder." },

    { NUMBER(merge, 0), "Add to the first folder those inputs of the others that reach more." },
    { "set_cover_merge", offsetof(struct libfuzzer_flags, merge), false, 0, "The same." },
    { NUMBER(minimize_crash, 0), "Shorten the one file, within -runs or -max_total_time." },
    { NUMBER(cleanse_crash, 0), "Blank the bytes of the one file that its crash does not need." },

    { NUMBER(jobs, 0), "Run this many jobs, each with a fuzz-N.log." },
    { NUMBER(workers, 0), "So many of them at a time; 0 is half of the cores." },
    { NUMBER(fork, 0), "Fuzz in this many processes, and hide the harness's output." },
    { NUMBER(ignore_crashes, 0), "With -fork, save a crash or a leak and go on." },
    { NUMBER(ignore_timeouts, 1), "With -fork, save a timeout and go on." },
    { NUMBER(ignore_ooms, 1), "With -fork, save an input that runs out of memory and go on." },

    { NUMBER(close_fd_mask, 0), "1 drops the harness's standard output, 2 its errors, 3 both." },
    { NUMBER(verbosity, 1), "0 drops the status lines." },
    { NUMBER(print_final_stats, 0), "End with the stat:: lines." },
    { NUMBER(ignore_remaining_args, 0), "Leave all later arguments to the harness." },
    { NUMBER(help, 0), "Print this text." },
};

static const struct {
    const char *reason;
    const char *names;
} ignored[] = {
    { "it tunes libFuzzer's own search",
      "cross_over cross_over_uniform_dist entropic entropic_feature_frequency_threshold "
      "entropic_number_of_rarest_features entropic_scale_per_exec_time fork_corpus_groups "
      "keep_seed len_control mutate_depth prefer_small reduce_depth reduce_inputs shrink shuffle "
      "use_counters" },
    { "comparisons always guide the search", "use_cmp use_memmem use_value_profile" },
    { "that report is not made",
      "analyze_dict dump_coverage features_dir mutation_graph_file print_corpus_stats "
      "print_coverage print_full_coverage print_funcs print_pcs report_slow_units trace_malloc" },
    { "a signal that the program does not handle itself always has its usual meaning",
      "handle_abrt handle_bus handle_fpe handle_ill handle_int handle_segv handle_term handle_trap "
      "handle_usr1 handle_usr2 handle_winexcept handle_xfsz" },
    { "a merge always starts anew", "merge_control_file" },
    { "MobFuzz does not have it",
      "collect_data_flow data_flow_trace exit_on_item exit_on_src_pos focus_function "
      "purge_allocator_interval use_clang_coverage" },
};
/* clang-format on */

#define ROWS_END (rows + sizeof rows / sizeof *rows)

static size_t name_length(const char *argument)
{
    return strcspn(argument + 1, "=");
}

static bool has_name_in(const char *argument, const char *names)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        if (length == name_length(argument) && strncmp(names, argument + 1, length) == 0)
            return true;
        names += length + (names[length] != '\0');
    }
    return false;
}

/* What follows -NAME=, or NULL if the argument has another form. */
static const char *value_of(const char *argument)
{
    if (strcmp(argument, "-help") == 0)
        return "1";
    const char *equals = strchr(argument, '=');
    return argument[0] == '-' && equals ? equals + 1 : NULL;
}

static const struct flag *find_row(const char *argument)
{
    for (const struct flag *row = rows; value_of(argument) && row < ROWS_END; row++)
        if (has_name_in(argument, row->name))
            return row;
    return NULL;
}

static const char *reason_to_ignore(const char *argument)
{
    for (size_t i = 0; value_of(argument) && i < sizeof ignored / sizeof *ignored; i++)
        if (has_name_in(argument, ignored[i].names))
            return ignored[i].reason;
    return NULL;
}

bool libfuzzer_flags_are_among(char *const *arguments)
{
    for (; *arguments; arguments++)
        if (find_row(*arguments) || reason_to_ignore(*arguments))
            return true;
    return false;
}

static void *field_of(struct libfuzzer_flags *flags, const struct flag *row)
{
    return (char *)flags + row->offset;
}

/* libFuzzer reads an empty value as 0 and "60s" as 60, so scripts have both. */
static bool read_number(int64_t *number, const char *argument, FILE *complaints)
{
    const char *text = value_of(argument);
    char *rest;
    *number = strtoll(text, &rest, 10);
    bool has_number = rest > text || !*text;
    if (complaints && !has_number)
        fprintf(complaints, "ERROR: %s needs a whole number after the =\n", argument);
    else if (complaints && *rest)
        fprintf(complaints, "WARNING: %s is read as %" PRId64 "\n", argument, *number);
    return has_number;
}

static void warn_once(char *const *arguments, size_t index, FILE *complaints)
{
    const char *argument = arguments[index];
    for (size_t i = 0; i < index; i++)
        if (strncmp(arguments[i], argument, name_length(argument) + 2) == 0)
            return;
    const char *reason = reason_to_ignore(argument);
    if (reason)
        fprintf(complaints, "WARNING: %s is ignored: %s\n", argument, reason);
    else if (argument[1] == '-')
        fprintf(complaints, "INFO: %s is left to the harness\n", argument);
    else
        fprintf(complaints, "WARNING: unrecognized flag '%s'; -help=1 lists the flags\n", argument);
}

bool libfuzzer_flags_read(struct libfuzzer_flags *flags, char *const *arguments, FILE *complaints)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    *flags = (struct libfuzzer_flags){ .paths = calloc(count + 1, sizeof *flags->paths) };
    if (!flags->paths)
        abort();
    for (const struct flag *row = rows; row < ROWS_END; row++)
        if (!row->is_text)
            *(int64_t *)field_of(flags, row) = row->usual;

    bool ok = true;
    while (flags->argument_count < count && !flags->ignore_remaining_args) {
        size_t index = flags->argument_count++;
        const char *argument = arguments[index];
        const struct flag *row = find_row(argument);
        if (row && row->is_text)
            *(const char **)field_of(flags, row) = *value_of(argument) ? value_of(argument) : NULL;
        else if (row)
            ok &= read_number(field_of(flags, row), argument, complaints);
        else if (argument[0] != '-')
            flags->paths[flags->path_count++] = argument;
        else if (complaints)
            warn_once(arguments, index, complaints);
    }
    return ok;
}

void libfuzzer_flags_print_help(const char *program, FILE *out)
{
    fprintf(out,
            "Usage:\n"
            "  %s [-flag=value...] [folder...]   fuzzes, and adds its finds to the first folder\n"
            "  %s [-flag=value...] file...       runs each file\n"
            "\n"
            "This harness is built with MobFuzz, and takes libFuzzer's flags:\n",
            program, program);
    for (const struct flag *row = rows; row < ROWS_END; row++) {
        if (row->is_text)
            fprintf(out, " %-22s %5s  %s\n", row->name, "", row->help);
        else
            fprintf(out, " %-22s %5" PRId64 "  %s\n", row->name, row->usual, row->help);
    }
    fputs("\nIts other flags are ignored, with a warning. Those that start with -- are left to the "
          "harness.\n",
          out);
}

long libfuzzer_peak_mib(void)
{
    struct rusage own = { 0 };
    struct rusage children = { 0 };
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return (own.ru_maxrss > children.ru_maxrss ? own.ru_maxrss : children.ru_maxrss) / 1024;
}

void libfuzzer_print_stats(int fd, uint64_t runs, uint64_t new_units, uint64_t slowest_seconds,
                           uint64_t elapsed_ms)
{
    dprintf(fd,
            "stat::number_of_executed_units: %" PRIu64 "\n"
            "stat::average_exec_per_sec:     %" PRIu64 "\n"
            "stat::new_units_added:          %" PRIu64 "\n"
            "stat::slowest_unit_time_sec:    %" PRIu64 "\n"
            "stat::peak_rss_mb:              %ld\n",
            runs, elapsed_ms ? runs * 1000 / elapsed_ms : 0, new_units, slowest_seconds,
            libfuzzer_peak_mib());
}

int libfuzzer_exit_status(const struct libfuzzer_flags *flags, int targets_status)
{
    switch (targets_status) {
    case REPORTED_ERROR:
    case REPORTED_LEAK:
        return (uint8_t)flags->error_exitcode;
    case REPORTED_TIMEOUT:
        return (uint8_t)flags->timeout_exitcode;
    case REPORTED_MEMORY:
        return LIBFUZZER_EXIT_MEMORY;
    default:
        return targets_status;
    }
}
