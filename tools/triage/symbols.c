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
#include "tools/running/helper.h"

/* Two lines for each function at an address: its name, then FILE:LINE:COLUMN. */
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
    symbols->id = helper_start((char *[]){ path, "--inlines", "--demangle", NULL }, questions[0],
                               answers[1], err);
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

static struct frame named_frame(const struct frame *raw, const char *function, char *place)
{
    struct frame frame = { .module = text_copy(raw->module), .offset = raw->offset };
    frame.function =
        *function && strcmp(function, "??") != 0 ? text_copy(function) : name_without_symbol(raw);

    char *column = place ? strrchr(place, ':') : NULL;
    char *line = column ? memrchr(place, ':', (size_t)(column - place)) : NULL;
    if (line && *place != '?') {
        frame.line = (unsigned)strtoul(line + 1, NULL, 10);
        frame.file = text_format("%.*s", (int)(line - place), place);
        for (char *dot; (dot = strstr(frame.file, "/./"));)
            memmove(dot, dot + 2, strlen(dot + 2) + 1);
    }
    return frame;
}

void symbols_resolve(struct symbols *symbols, struct crash *crash)
{
    struct crash raw = *crash;
    crash->frames = NULL;
    crash->frame_count = crash->frame_capacity = 0;
    for (size_t i = 0; i < raw.frame_count; i++) {
        char *lines = text_copy(look_up(symbols, &raw.frames[i]));
        char *rest = lines;
        do {
            const char *function = strsep(&rest, "\n");
            crash_add_frame(crash, named_frame(&raw.frames[i], function, strsep(&rest, "\n")));
        } while (rest && *rest);
        free(lines);
    }
    crash_free(&raw);
}
