#include "tools/triage/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "tools/running/helper.h"

/* For each function at an address: its name, then indented lines such as "Line: 7". */
struct answer {
    char *question;
    char *lines;
};

static bool start(struct symbols *symbols, char *path, struct error *err)
{
    int questions[2];
    int answers[2];
    if (pipe2(questions, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0)
        return error_from_errno(err, "Unable to start a process", "make a pipe");
    unsetenv("DEBUGINFOD_URLS"); /* or it would ask the network about every library */
    symbols->id = helper_start((char *[]){ path, "--inlines", "--demangle", "--verbose", NULL },
                               questions[0], answers[1], err);
    close(questions[0]);
    close(answers[1]);
    symbols->questions = fdopen(questions[1], "w");
    symbols->answers = fdopen(answers[0], "r");
    if (!symbols->questions || !symbols->answers)
        memory_run_out();
    return symbols->id != 0;
}

void symbols_open(struct symbols *symbols)
{
    *symbols = (struct symbols){ 0 };
    struct error err;
    const char *chosen = getenv("ASAN_SYMBOLIZER_PATH");
    char *path =
        chosen && *chosen ? text_copy(chosen) : helper_find_llvm("llvm-symbolizer", 0, &err);
    if (!path || !start(symbols, path, &err))
        log_warning("Stacks will have addresses and no names: %s. Install llvm.", err.cause);
    free(path);
}

static void free_answer(void *item)
{
    struct answer *answer = item;
    free(answer->question);
    free(answer->lines);
    free(answer);
}

void symbols_close(struct symbols *symbols)
{
    if (symbols->questions) {
        fclose(symbols->questions);
        fclose(symbols->answers);
    }
    if (symbols->id)
        waitpid(symbols->id, NULL, 0);
    tdestroy(symbols->known, free_answer);
    *symbols = (struct symbols){ 0 };
}

/* An empty line ends the answer. */
static char *ask(struct symbols *symbols, const char *question)
{
    struct text_buffer lines = { 0 };
    char *line = NULL;
    size_t capacity = 0;
    if (fputs(question, symbols->questions) >= 0 && fflush(symbols->questions) == 0)
        while (getline(&line, &capacity, symbols->answers) > 1)
            text_append(&lines, "%s", line);
    free(line);
    return lines.text;
}

static int compare_questions(const void *a, const void *b)
{
    return strcmp(((const struct answer *)a)->question, ((const struct answer *)b)->question);
}

static const char *look_up(struct symbols *symbols, const struct frame *frame)
{
    char quote = strchr(frame->module, '"') ? '\'' : '"';
    if (!symbols->id || strchr(frame->module, quote) || !path_exists(frame->module))
        return "";
    struct answer *answer = memory_alloc(1, sizeof *answer);
    answer->question =
        text_format("%c%s%c 0x%" PRIx64 "\n", quote, frame->module, quote, frame->offset);
    struct answer **held = tsearch(answer, &symbols->known, compare_questions);
    if (!held)
        memory_run_out();
    if (*held == answer)
        answer->lines = ask(symbols, answer->question);
    else
        free_answer(answer);
    return (*held)->lines ? (*held)->lines : "";
}

/* Outside every module the offset is an address, which may differ from run to run. */
static char *name_without_symbol(const struct frame *raw)
{
    if (strcmp(raw->module, "?") == 0)
        return text_copy("unknown-code");
    return text_format("%s+0x%" PRIx64, path_name(raw->module), raw->offset);
}

/* A compiler may split a function or make a copy of it, whose symbol then has a suffix. */
static char *name_in_source(const char *symbol)
{
    static const char *const suffixes[] = { " (.",    " [clone .",   ".cold",  ".part.",
                                            ".isra.", ".constprop.", ".llvm.", ".lto_priv." };
    char *name = text_copy(symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(name, suffixes[i]);
        if (suffix && suffix > name)
            *suffix = '\0';
    }
    return name;
}

static void read_field(struct frame *frame, const char *line)
{
    const char *value = strchrnul(line, ':');
    value += strspn(value, ": ");
    if (starts_with(line, "  Line:")) {
        frame->line = (unsigned)strtoul(value, NULL, 10);
    } else if (starts_with(line, "  Function start line:")) {
        frame->function_line = (unsigned)strtoul(value, NULL, 10);
    } else if (starts_with(line, "  Filename:") && *value != '?' && !frame->file) {
        frame->file = text_copy(value);
        for (char *dot; (dot = strstr(frame->file, "/./"));)
            memmove(dot, dot + 2, strlen(dot + 2) + 1);
    }
}

static struct frame read_frame(const struct frame *raw, char **rest)
{
    struct frame frame = { .module = text_copy(raw->module), .offset = raw->offset };
    const char *symbol = strsep(rest, "\n");
    frame.function =
        *symbol && strcmp(symbol, "??") != 0 ? name_in_source(symbol) : name_without_symbol(raw);
    while (*rest && **rest == ' ')
        read_field(&frame, strsep(rest, "\n"));
    return frame;
}

void symbols_resolve(struct symbols *symbols, struct stack *stack)
{
    struct stack raw = *stack;
    *stack = (struct stack){ 0 };
    for (size_t i = 0; i < raw.count; i++) {
        char *lines = text_copy(look_up(symbols, &raw.frames[i]));
        char *rest = lines;
        do
            stack_add(stack, read_frame(&raw.frames[i], &rest));
        while (rest && *rest);
        free(lines);
    }
    stack_free(&raw);
}

/* As a sanitizer prints it, for the tools that read such reports. */
static void write_frame(FILE *out, size_t number, const char *address, const struct frame *frame)
{
    fprintf(out, "    #%zu %.*s in %s ", number, (int)strcspn(address, " "), address,
            frame->function);
    if (frame->line && frame->file)
        fprintf(out, "%s:%u\n", frame->file, frame->line);
    else
        fprintf(out, "(%s+0x%" PRIx64 ")\n", frame->module, frame->offset);
}

char *symbols_name_report(struct symbols *symbols, const char *report)
{
    struct text_stream named;
    text_stream_begin(&named);
    char *copy = text_copy(report);
    size_t number = 0;
    for (char *rest = copy; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        struct stack stack = { 0 };
        stack_read_line(&stack, line);
        symbols_resolve(symbols, &stack);
        for (size_t i = 0; i < stack.count; i++)
            write_frame(named.out, number++, strstr(line, "0x"), &stack.frames[i]);
        if (stack.count == 0) {
            fprintf(named.out, "%s\n", line);
            number = 0;
        }
        stack_free(&stack);
    }
    free(copy);
    return text_stream_end(&named);
}
