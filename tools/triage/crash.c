#include "tools/triage/crash.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const struct {
    int signal;
    const char *word; /* in a report */
    const char *kind;
} kinds[] = {
    { SIGSEGV, "segv", "segmentation-fault" },
    { SIGBUS, "bus", "bus-error" },
    { SIGABRT, "abrt", "abort" },
    { SIGFPE, "fpe", "arithmetic-error" },
    { SIGILL, "ill", "illegal-instruction" },
    { SIGTRAP, "trap", "trap" },
    { -1, "data", "data-race" },
};

void crash_set_kind(struct crash *crash, int signal, int exit_code)
{
    snprintf(crash->kind, sizeof crash->kind, signal ? "signal-%d" : "exit-status-%d",
             signal ? signal : exit_code);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].signal == signal)
            snprintf(crash->kind, sizeof crash->kind, "%s", kinds[i].kind);
}

/* "SUMMARY: AddressSanitizer: heap-buffer-overflow (...)". The kind becomes part of a file's name.
 */
static void read_kind(struct crash *crash, const char *line)
{
    const char *tool = line + strlen("SUMMARY: ");
    const char *word = strstr(tool, ": ");
    if (!word)
        return;
    crash->is_recoverable = starts_with(tool, "UndefinedBehavior");
    word = strstr(word, " leaked in ") ? "memory-leak" : word + strlen(": ");

    for (size_t i = 0; i + 1 < sizeof crash->kind &&
                       (isalnum((unsigned char)word[i]) || (i > 0 && word[i] == '-'));
         i++)
        crash->kind[i] = (char)tolower((unsigned char)word[i]);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(crash->kind, kinds[i].word) == 0)
            snprintf(crash->kind, sizeof crash->kind, "%s", kinds[i].kind);
}

/* "#3 0x55d0 (/path/of module+0x12ab)", perhaps with a build id after it. An address in no
 * module has "<null>" there. */
static void read_frame(struct crash *crash, const char *line)
{
    const char *open = strchr(line, '(');
    const char *plus = NULL;
    for (const char *next = open; next && (next = strstr(next + 1, "+0x"));)
        plus = next;
    if (plus && !starts_with(open, "(<null>+"))
        crash_add_frame(
            crash, (struct frame){ .module = text_format("%.*s", (int)(plus - open - 1), open + 1),
                                   .offset = strtoull(plus + 1, NULL, 16) });
}

struct crash crash_parse(const char *report)
{
    struct crash crash = { 0 };
    unsigned stacks = 0;
    char *copy = text_copy(report);
    for (char *rest = copy; rest;) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " ");
        stacks += starts_with(line, "#0 ");
        const char *place = strstr(line, " at 0x");
        if (*line == '#' && stacks == 1)
            read_frame(&crash, line);
        else if (starts_with(line, "SUMMARY: ") && !*crash.kind)
            read_kind(&crash, line);
        else if (place && (starts_with(line, "READ of size") || starts_with(line, "WRITE of size")))
            snprintf(crash.access, sizeof crash.access, "%.*s", (int)(place - line), line);
    }
    free(copy);
    return crash;
}

bool crash_is_overflow(const struct crash *crash)
{
    return strcmp(crash->kind, KIND_STACK_OVERFLOW) == 0;
}

void crash_add_frame(struct crash *crash, struct frame frame)
{
    crash->frames =
        memory_grow(crash->frames, &crash->frame_capacity, crash->frame_count + 1, sizeof frame);
    if (frame.function)
        frame.key = text_format("%s\n%s", frame.function, frame.file ? frame.file : "");
    crash->frames[crash->frame_count++] = frame;
}

void crash_free(struct crash *crash)
{
    for (size_t i = 0; i < crash->frame_count; i++) {
        free(crash->frames[i].module);
        free(crash->frames[i].function);
        free(crash->frames[i].file);
        free(crash->frames[i].key);
    }
    free(crash->frames);
    *crash = (struct crash){ 0 };
}
