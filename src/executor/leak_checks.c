#include "executor/leak_checks.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "protocol/sanitizer_query.h"

#define SEPARATORS      " ,:\n\t\r"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

#define INCLUDE_MAX_BYTES (1u << 20)
#define INCLUDE_MAX_DEPTH 8 /* a file may include itself */

/* Only a guard against a library's constructor that never returns. */
#define ANSWER_SECONDS 10

/* The checker takes a block for reachable unless it knows who called the allocator. */
#define FEWEST_USEFUL_FRAMES 2

struct option {
    char *name;
    char *value;
};

/* Moves past the next option, whose strings the caller frees. False if there is none. */
static bool next_option(const char **cursor, struct option *option)
{
    const char *name = *cursor += strspn(*cursor, SEPARATORS);
    int name_length = (int)strspn(name, NAME_CHARACTERS);
    if (name[name_length] != '=')
        return false;
    const char *value = name + name_length + 1;
    bool is_quoted = *value == '"' || *value == '\'';
    const char *end = is_quoted ? strchr(value + 1, *value) : value + strcspn(value, SEPARATORS);
    if (!end)
        return false;
    value += is_quoted;
    *option = (struct option){ .name = text_format("%.*s", name_length, name),
                               .value = text_format("%.*s", (int)(end - value), value) };
    *cursor = end + is_quoted;
    return true;
}

static bool is_only_options(const char *text)
{
    for (struct option option; next_option(&text, &option);) {
        free(option.name);
        free(option.value);
    }
    return *text == '\0';
}

static char *search_strings(const char *bytes, size_t size)
{
    static const char key[] = "detect_leaks=";
    const char *end = bytes + size;
    for (const char *hit = bytes; (hit = memmem(hit, (size_t)(end - hit), key, strlen(key)));
         hit++) {
        const char *start = hit;
        while (start > bytes &&
               (isprint((unsigned char)start[-1]) || isspace((unsigned char)start[-1])))
            start--;
        if (memchr(hit, '\0', (size_t)(end - hit)) && is_only_options(start))
            return text_copy(start);
    }
    return NULL;
}

void leak_checks_search_file(struct built_in_options *options, const char *bytes, size_t size)
{
    options->can_answer =
        memmem(bytes, size, SANITIZER_QUERY_VARIABLE, sizeof SANITIZER_QUERY_VARIABLE) != NULL;
    if (!options->can_answer)
        options->text = search_strings(bytes, size);
}

static void read_options(struct leak_checks *leaks, const char *text, unsigned depth);

static void read_included(struct leak_checks *leaks, const char *path, unsigned depth)
{
    /* The sanitizer puts the process's name or id there, so be ready for any content. */
    if (strchr(path, '%')) {
        leaks->are_on = leaks->has_suppressions = true;
        return;
    }
    size_t size;
    struct error left_to_the_sanitizer;
    char *text = (char *)file_read(path, INCLUDE_MAX_BYTES, &size, &left_to_the_sanitizer);
    if (text && depth < INCLUDE_MAX_DEPTH)
        read_options(leaks, text, depth + 1);
    free(text);
}

static bool is_true(const char *value)
{
    return strcmp(value, "1") == 0 || strcmp(value, "yes") == 0 || strcmp(value, "true") == 0;
}

static void apply(struct leak_checks *leaks, const struct option *option, unsigned depth)
{
    if (strcmp(option->name, "detect_leaks") == 0)
        leaks->are_on = is_true(option->value);
    else if (strcmp(option->name, "malloc_context_size") == 0)
        leaks->lacks_stacks = strtol(option->value, NULL, 10) < FEWEST_USEFUL_FRAMES;
    else if (strcmp(option->name, "suppressions") == 0)
        leaks->has_suppressions |= *option->value != '\0';
    else if (strcmp(option->name, "include") == 0 || strcmp(option->name, "include_if_exists") == 0)
        read_included(leaks, option->value, depth);
}

/* The sanitizer passes over a name that it does not know, whatever its characters. */
static void read_options(struct leak_checks *leaks, const char *text, unsigned depth)
{
    while (*text) {
        struct option option;
        if (!next_option(&text, &option)) {
            text += strcspn(text, SEPARATORS);
            continue;
        }
        apply(leaks, &option, depth);
        free(option.name);
        free(option.value);
    }
}

_Noreturn static void become_program(const char *path, const struct word_list *variables,
                                     int output)
{
    clearenv();
    for (size_t i = 0; i < variables->count; i++)
        putenv(variables->items[i]);
    setenv(SANITIZER_QUERY_VARIABLE, "1", true);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
    dup2(output, STDOUT_FILENO);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDERR_FILENO);
    alarm(ANSWER_SECONDS);
    execl(path, path, (char *)NULL);
    _exit(EXIT_FAILURE);
}

/* The exit status, or -1. */
static int run_query(const char *path, const struct word_list *variables, int output)
{
    pid_t child = fork();
    if (child < 0)
        return -1;
    if (child == 0)
        become_program(path, variables, output);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static char *read_answer(int output)
{
    size_t size = (size_t)lseek(output, 0, SEEK_END);
    char *all = memory_alloc(size + 1, 1);
    const char *mark = pread(output, all, size, 0) == (ssize_t)size
                           ? memmem(all, size, SANITIZER_ANSWER_MARK, strlen(SANITIZER_ANSWER_MARK))
                           : NULL;
    char *answer = mark ? text_copy(mark + strlen(SANITIZER_ANSWER_MARK)) : NULL;
    free(all);
    return answer;
}

/* It ends before main. One that fails to start stays unknown, and its first real start will show
 * why. */
static void ask_program(struct built_in_options *options, const char *path,
                        const struct word_list *variables)
{
    int output = options->can_answer ? memfd_create("answer", MFD_CLOEXEC) : -1;
    if (output < 0)
        return;
    int status = run_query(path, variables, output);
    options->has_suppressions = status == SANITIZER_ANSWER_SUPPRESSES;
    if (options->has_suppressions || status == SANITIZER_ANSWER_PLAIN)
        options->text = read_answer(output);
    options->is_exact = options->text != NULL;
    close(output);
}

void leak_checks_foresee(struct leak_checks *leaks, const char *path,
                         const struct word_list *variables)
{
    ask_program(&leaks->built_in, path, variables);
    bool is_alone = leaks->checker == CHECKER_ALONE;
    leaks->are_on = is_alone;
    leaks->has_suppressions = leaks->built_in.has_suppressions;
    if (leaks->built_in.text)
        read_options(leaks, leaks->built_in.text, 0);
    if (!is_alone)
        read_options(leaks, word_list_value(variables, "ASAN_OPTIONS"), 0);
    read_options(leaks, word_list_value(variables, "LSAN_OPTIONS"), 0);
    if (!is_alone)
        read_options(leaks, word_list_value(variables, "UBSAN_OPTIONS"), 0);
}

char *leak_checks_required_options(const struct leak_checks *leaks)
{
    if (!leaks->are_on)
        return text_copy("");
    /* With exitcode=0 a leak is reported and the program ends well. */
    return text_format("exitcode=23:leak_check_at_exit=1%s%s",
                       leaks->lacks_stacks ? ":malloc_context_size=30" : "",
                       leaks->has_suppressions ? ":symbolize=1" : "");
}
