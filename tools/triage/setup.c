#include "tools/triage/setup.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "corpus/instances.h"
#include "corpus/layout.h"
#include "corpus/setup_file.h"
#include "corpus/stats_reader.h"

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

static char *recorded_argument(const char *record, size_t number)
{
    char *key = text_format(SETUP_ARGUMENT_KEY, number);
    char *argument = setup_file_text(record, key);
    free(key);
    return argument;
}

/* cmdline does not tell a newline from a break between words, and our own record does. But if the
 * two disagree, then the user or another fuzzer has written cmdline since, and it wins. */
static void add_exact_words(struct word_list *argv, const char *instance, const char *cmdline)
{
    char *record = read_text(instance, SETUP_FILE);
    struct text_buffer lines = { 0 };
    for (char *word; (word = recorded_argument(record, argv->count));) {
        word_list_add(argv, word);
        text_append(&lines, "%s\n", word);
    }
    if (lines.text && *cmdline && strcmp(lines.text, cmdline) != 0)
        word_list_free(argv);
    free(lines.text);
    free(record);
}

/* AFL 2.57b has no cmdline file, and its statistics do not tell a space from a break between words.
 */
static void read_command(struct word_list *argv, const char *instance)
{
    char *lines = read_text(instance, "cmdline");
    char *stats = read_text(instance, "fuzzer_stats");
    char *whole = stats_text(stats, "command_line");
    char *dashes = strstr(whole, " -- ");
    add_exact_words(argv, instance, lines);
    if (argv->count == 0)
        add_words(argv, lines, "\n");
    if (argv->count == 0 && dashes)
        add_words(argv, dashes + strlen(" -- "), " ");
    free(whole);
    free(stats);
    free(lines);
}

/* NULL if the record lacks it. The setup owns the string. */
static const char *recorded(struct setup *setup, const char *record, const char *key)
{
    char *value = setup_file_text(record, key);
    if (value)
        word_list_add(&setup->recorded, value);
    return value && *value ? value : NULL;
}

static bool are_equal(const struct word_list *a, const struct word_list *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

/* Returns its place. */
static size_t add_build(struct setup *setup, const char *program, char *const *argv)
{
    struct word_list build = { 0 };
    word_list_add(&build, strchr(program, '/') ? path_absolute(program) : text_copy(program));
    while (*++argv)
        word_list_add(&build, text_copy(*argv));
    for (size_t i = 0; i < setup->build_count; i++) {
        if (are_equal(&setup->builds[i], &build)) {
            word_list_free(&build);
            return i;
        }
    }
    setup->builds =
        memory_grow(setup->builds, &setup->build_capacity, setup->build_count + 1, sizeof build);
    setup->builds[setup->build_count] = build;
    return setup->build_count++;
}

static void add_recorded_build(struct setup *setup, const char *program, char *const *argv)
{
    if (!strchr(program, '/') || path_is_executable(program))
        add_build(setup, program, argv);
    else
        log_warning("Going on without %s, which the campaign ran: it is no longer there.", program);
}

static void add_recorded_sanitizers(struct setup *setup, const char *record, char *const *argv)
{
    for (size_t number = 1; number <= PATH_LIST_MAX; number++) {
        char *key = text_format(SETUP_SANITIZER_KEY, number);
        const char *build = recorded(setup, record, key);
        if (build)
            add_recorded_build(setup, build, argv);
        free(key);
    }
}

static void add_other_instances_programs(struct setup *setup)
{
    for (size_t i = 0; i < setup->instances.count; i++) {
        struct word_list argv = { 0 };
        read_command(&argv, setup->instances.names[i]);
        if (argv.count > 0 && path_is_executable(argv.items[0]))
            add_build(setup, argv.items[0], argv.items);
        word_list_free(&argv);
    }
}

static void follow_input_kind(struct setup *setup, const char *record)
{
    struct target_config *target = &setup->target;
    const char *kind = recorded(setup, record, "input");
    for (unsigned i = 0; kind && target->input_kind == INPUT_FILE && i < INPUT_KIND_COUNT; i++)
        if (strcmp(kind, input_kind_names[i]) == 0)
            target->input_kind = i;
    if (!target->socket)
        target->socket = recorded(setup, record, "socket");
}

/* These run nothing that the user has not named. What the user gives wins. */
static void follow_harmless_settings(struct setup *setup, const char *record)
{
    struct target_config *target = &setup->target;
    const char *input_file = recorded(setup, record, "input_file");
    for (char *const *word = target->argv; *word && input_file && !target->input_path; word++)
        if (strcmp(*word, input_file) == 0)
            target->input_path = input_file;
    follow_input_kind(setup, record);
    target->guards_heap |= stats_number(record, "guard_heap") != 0;
    target->input_extension = recorded(setup, record, "input_extension");
    if (target->input_extension && strchr(target->input_extension, '/'))
        target->input_extension = NULL;
    if (!target->resident_limit_bytes)
        target->resident_limit_bytes = stats_number(record, "resident_limit");
    if (!target->has_crash_exit_code) {
        target->has_crash_exit_code = stats_has_number(record, "crash_exit_code");
        target->crash_exit_code = (uint8_t)stats_number(record, "crash_exit_code");
    }
}

/* They decide whether leaks are looked for, among other things. */
static void follow_sanitizer_options(struct setup *setup, const char *record)
{
    static const char *const names[] = { SANITIZER_VARIABLES };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *options = recorded(setup, record, names[i]);
        if (options)
            setenv(names[i], options, false);
    }
}

static void follow_translator(struct target_config *target, const char *name)
{
    for (unsigned i = 0; name && translator_names[i]; i++) {
        if (strcmp(name, translator_names[i]) == 0) {
            target->qemu = true;
            target->translator = i;
        }
    }
}

static void follow_other_settings(struct setup *setup, const char *record, const char *instance)
{
    struct target_config *target = &setup->target;
    const char *folder = recorded(setup, record, "working_folder");
    const char *output = recorded(setup, record, "output_folder");
    if (folder && !path_same_file(folder, ".") && chdir(folder) == 0)
        setup->working_folder = text_copy(folder);
    if (setup->working_folder && output && !path_same_file(output, instance))
        log_warning("The campaign has moved, but its program is still taken from %s. Name another "
                    "after --.",
                    folder);

    if (!target->input_path)
        target->input_path = recorded(setup, record, "input_file");
    if (!target->environment)
        target->environment = recorded(setup, record, "environment");
    if (!target->writable)
        target->writable = recorded(setup, record, "writable");
    if (!target->qemu)
        follow_translator(target, recorded(setup, record, "translator"));
    if (!target->preload)
        target->preload = recorded(setup, record, "preload");
    if (!target->memory_limit_bytes)
        target->memory_limit_bytes = stats_number(record, "memory_limit");
    follow_sanitizer_options(setup, record);
}

static void choose_builds(struct setup *setup, const struct path_list *given, const char *instance)
{
    char *record = read_text(instance, SETUP_FILE);
    bool is_recalled = !setup->target.argv[0];
    struct word_list recalled = { 0 };
    if (is_recalled)
        read_command(&recalled, instance);
    char *const *argv = recalled.count > 0 ? recalled.items : setup->target.argv;

    for (size_t i = 0; argv[0] && i < given->count; i++)
        add_build(setup, given->paths[i], argv);
    if (is_recalled)
        follow_other_settings(setup, record, instance);
    if (argv[0] && given->count == 0 && is_recalled)
        add_recorded_sanitizers(setup, record, argv);
    else if (given->count == 0 && recorded(setup, record, "sanitizer_1"))
        log_warning("The campaign had -w %s, which is not run since a program is named. Add -w, "
                    "unless that program is a sanitizer build.",
                    recorded(setup, record, "sanitizer_1"));

    if (argv[0]) {
        setup->program = add_build(setup, argv[0], argv);
        setup->target.argv = setup->builds[setup->program].items;
    }
    if (argv[0] && is_recalled)
        add_other_instances_programs(setup);
    follow_harmless_settings(setup, record);
    word_list_free(&recalled);
    free(record);
}

/* The first that records a command, or else the first of all. */
static const char *leading_instance(const struct name_list *instances)
{
    for (size_t i = 0; i < instances->count; i++) {
        struct word_list argv = { 0 };
        read_command(&argv, instances->names[i]);
        size_t count = argv.count;
        word_list_free(&argv);
        if (count > 0)
            return instances->names[i];
    }
    return instances->names[0];
}

/* --bugs alone is enough for an output folder that is not the user's to write to. */
static char *choose_ticket_folder(const struct triage_options *options, const char *folder,
                                  const char *bug_folder)
{
    if (options->ticket_folder)
        return path_absolute(options->ticket_folder);
    return options->bug_folder && access(folder, W_OK) != 0 ? path_join(bug_folder, ".tickets")
                                                            : path_join(folder, "tickets");
}

bool setup_read(struct setup *setup, const struct triage_options *options, struct error *err)
{
    *setup = (struct setup){ .target = options->target, .timeout_ms = options->timeout.ms };
    char *folder = path_absolute(options->folder);
    setup->bug_folder =
        options->bug_folder ? path_absolute(options->bug_folder) : path_join(folder, "bugs");
    setup->ticket_folder = choose_ticket_folder(options, folder, setup->bug_folder);
    bool ok = instances_find(folder, &setup->instances, err);
    if (ok)
        choose_builds(setup, &options->sanitizer_builds, leading_instance(&setup->instances));
    free(folder);
    return ok;
}

bool setup_knows_program(const struct setup *setup, struct error *err)
{
    if (setup->build_count > 0)
        return true;
    error_set(err, "The program is unknown", "the output folder does not record its command line");
    return error_remedy(err, "add it after the folder: -- ./program @@");
}

uint32_t setup_endless_ms(const struct setup *setup)
{
    return setup->timeout_ms ? setup->timeout_ms : TRIAGE_TIMEOUT_MS;
}

uint64_t setup_resident_limit(const struct setup *setup)
{
    uint64_t given = setup->target.resident_limit_bytes;
    if (given)
        return given == UINT64_MAX ? 0 : given;
    return MAX(RESIDENT_LIMIT_BYTES, setup->target.memory_limit_bytes);
}

void setup_free(struct setup *setup)
{
    for (size_t i = 0; i < setup->build_count; i++)
        word_list_free(&setup->builds[i]);
    free(setup->builds);
    name_list_free(&setup->instances);
    word_list_free(&setup->recorded);
    free(setup->bug_folder);
    free(setup->ticket_folder);
    free(setup->working_folder);
}
