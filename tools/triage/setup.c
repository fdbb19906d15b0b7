#include "tools/triage/setup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "config.h"
#include "corpus/instances.h"
#include "corpus/layout.h"
#include "corpus/stats_reader.h"

#define FIELD(member, parser) .parse = (parser), .offset = offsetof(struct triage_options, member)

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'w', .arg = "program", FIELD(sanitizer_builds, parse_path_list), .repeatable = true,
      .help = "Try this sanitizer build first. Default: those that the campaign was given." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "End a run after this long. Default: 10000." },
    { .name = "bugs", .arg = "dir", FIELD(bug_folder, parse_path),
      .help = "Save each bug's minimised input here. Default: bugs/ in the output folder." },
    { .name = "minimise", .arg = "seconds", FIELD(minimise_seconds, parse_real), .max = 86400,
      .help = "The most time to spend on minimising each bug's input. Default: 10." },
    { .name = "depth", .arg = "n", FIELD(depth, parse_u32), .min = 1,
      .help = "How many of the innermost functions must agree within a bug. Default: 3." },
};
/* clang-format on */

struct triage_options triage_options_default(void)
{
    return (struct triage_options){ .timeout.ms = TRIAGE_TIMEOUT_MS,
                                    .depth = TRIAGE_DEPTH,
                                    .minimise_seconds = TRIAGE_MINIMISE_SECONDS };
}

struct option_table triage_options_table(struct triage_options *options)
{
    return (struct option_table){ "Triage", rows, COUNT_OF(rows), options };
}

/* "" if it cannot be read. */
static char *read_text(const char *instance, const char *name)
{
    struct error ignored;
    size_t size;
    char *path = path_join(instance, name);
    char *text = (char *)file_read(path, STATS_FILE_MAX_BYTES, &size, &ignored);
    free(path);
    return text ? text : text_copy("");
}

static void add_words(struct word_list *words, char *text, const char *separator)
{
    while (text && *text)
        word_list_add(words, text_copy(strsep(&text, separator)));
}

/* AFL 2.57b has no cmdline file, and its statistics do not tell a space from a break between words.
 */
static void read_command(struct word_list *argv, const char *instance)
{
    char *lines = read_text(instance, "cmdline");
    char *stats = read_text(instance, "fuzzer_stats");
    char *whole = stats_text(stats, "command_line");
    char *dashes = strstr(whole, " -- ");
    if (*lines)
        add_words(argv, lines, "\n");
    else if (dashes)
        add_words(argv, dashes + strlen(" -- "), " ");
    free(whole);
    free(stats);
    free(lines);
}

static char *recorded(const char *record, const char *key)
{
    char *value = stats_text(record, key);
    if (*value)
        return value;
    free(value);
    return NULL;
}

static void add_build(struct setup *setup, const char *name)
{
    char *path = strchr(name, '/') ? path_absolute(name) : text_copy(name);
    if (!name_list_has(&setup->builds, path))
        name_list_add(&setup->builds, path);
    free(path);
}

static void move_to(struct setup *setup, char *folder)
{
    if (folder && !path_same_file(folder, ".") && chdir(folder) == 0)
        setup->working_folder = folder;
    else
        free(folder);
}

/* What the user gives wins. */
static void follow_record(struct setup *setup, const char *instance)
{
    struct target_config *target = &setup->target;
    char *record = read_text(instance, SETUP_FILE);
    move_to(setup, recorded(record, "working_folder"));
    if (!target->input_path)
        target->input_path = setup->recorded_input_path = recorded(record, "input_file");
    target->input_extension = setup->recorded_extension = recorded(record, "input_extension");
    if (!target->memory_limit_bytes)
        target->memory_limit_bytes = stats_number(record, "memory_limit");
    if (!target->resident_limit_bytes)
        target->resident_limit_bytes = stats_number(record, "resident_limit");

    bool was_given_builds = setup->builds.count > 0;
    for (unsigned number = 1; !was_given_builds && number <= PATH_LIST_MAX; number++) {
        char *key = text_format("sanitizer_%u", number);
        char *build = recorded(record, key);
        if (build)
            add_build(setup, build);
        free(build);
        free(key);
    }
    free(record);
}

static void recall_program(struct setup *setup)
{
    for (size_t i = 0; i < setup->instances.count && !setup->target.argv[0]; i++) {
        read_command(&setup->recorded_argv, setup->instances.names[i]);
        if (setup->recorded_argv.count > 0) {
            setup->target.argv = setup->recorded_argv.items;
            follow_record(setup, setup->instances.names[i]);
        }
    }
}

bool setup_knows_program(const struct setup *setup, struct error *err)
{
    if (setup->target.argv[0])
        return true;
    error_set(err, "The program is unknown", "the output folder does not record its command line");
    return error_remedy(err, "add it after the folder: -- ./program @@");
}

bool setup_read(struct setup *setup, const struct triage_options *options, struct error *err)
{
    *setup = (struct setup){ .target = options->target };
    char *folder = path_absolute(options->folder);
    setup->bug_folder =
        options->bug_folder ? path_absolute(options->bug_folder) : path_join(folder, "bugs");
    bool ok = instances_find(folder, &setup->instances, err);
    free(folder);

    for (size_t i = 0; i < options->sanitizer_builds.count; i++)
        add_build(setup, options->sanitizer_builds.paths[i]);
    recall_program(setup);
    if (setup->target.argv[0])
        add_build(setup, setup->target.argv[0]);
    return ok;
}

void setup_free(struct setup *setup)
{
    name_list_free(&setup->instances);
    name_list_free(&setup->builds);
    word_list_free(&setup->recorded_argv);
    free(setup->bug_folder);
    free(setup->working_folder);
    free(setup->recorded_input_path);
    free(setup->recorded_extension);
}

static void add_quoted(struct text_buffer *line, const char *before, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    text_append(line, "%s%s", before, quote);
    for (; *word; word++)
        text_append(line, *word == '\'' ? "'\\'%c" : "%c", *word);
    text_append(line, "%s", quote);
}

char *setup_command(const struct setup *setup, const char *build, const char *file)
{
    const struct target_config *target = &setup->target;
    bool is_limited = target->memory_limit_bytes &&
                      strcmp(build, setup->builds.names[setup->builds.count - 1]) == 0;
    bool has_subshell = setup->working_folder || is_limited;
    struct text_buffer line = { 0 };
    text_append(&line, "%s", has_subshell ? "(" : "");
    if (setup->working_folder) {
        add_quoted(&line, "cd ", setup->working_folder);
        text_append(&line, " && ");
    }
    if (target->input_path) {
        add_quoted(&line, "cp -- ", file);
        add_quoted(&line, " ", target->input_path);
        text_append(&line, " && ");
    }
    if (is_limited)
        text_append(&line, "ulimit -v %" PRIu64 " && ", target->memory_limit_bytes >> 10);

    add_quoted(&line, "", build);
    bool names_file = target->input_path != NULL;
    for (char *const *argument = target->argv + 1; *argument; argument++) {
        char *word = word_list_fill_in(*argument, target->input_path ? target->input_path : file);
        names_file |= strstr(*argument, "@@") != NULL;
        add_quoted(&line, " ", word);
        free(word);
    }
    if (!names_file)
        add_quoted(&line, " < ", file);
    text_append(&line, "%s", has_subshell ? ")" : "");
    return line.text;
}
