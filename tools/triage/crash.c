#include "tools/triage/crash.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "tools/preload/crashtrace.h"

static const struct {
    int signal;
    const char *word; /* in a report */
    const char *kind;
} signals[] = {
    { SIGSEGV, "segv", "segmentation-fault" }, { SIGBUS, "bus", "bus-error" },
    { SIGABRT, "abrt", KIND_ABORT },           { SIGFPE, "fpe", "arithmetic-error" },
    { SIGILL, "ill", "illegal-instruction" },  { SIGTRAP, "trap", "trap" },
};

/* By a part of the kind's name. An index that is far out may land in any memory, or in none. */
static const struct {
    const char *part;
    enum family family;
} families[] = {
    { "segmentation-fault", FAMILY_BAD_ACCESS },
    { "bus-error", FAMILY_BAD_ACCESS },
    { "buffer-overflow", FAMILY_BAD_ACCESS },
    { "buffer-underflow", FAMILY_BAD_ACCESS },
    { "container-overflow", FAMILY_BAD_ACCESS },
    { "use-after-", FAMILY_BAD_ACCESS },
    { "unknown-crash", FAMILY_BAD_ACCESS },
    { "-param", FAMILY_BAD_ACCESS },
    { KIND_ABORT, FAMILY_GIVING_UP },
    { KIND_ASSERTION, FAMILY_GIVING_UP },
    { KIND_EXCEPTION, FAMILY_GIVING_UP },
    { "illegal-instruction", FAMILY_GIVING_UP },
    { "trap", FAMILY_GIVING_UP },
    { KIND_ENDLESS_LOOP, FAMILY_HANG },
    { KIND_ENDLESS_WAIT, FAMILY_HANG },
    { KIND_HANG, FAMILY_HANG },
    { KIND_SLOW, FAMILY_HANG },
};

enum family crash_family(const struct crash *crash)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strstr(crash->kind, families[i].part))
            return families[i].family;
    return FAMILY_OWN_KIND;
}

bool crash_is(const struct crash *crash, const char *kind)
{
    return strcmp(crash->kind, kind) == 0;
}

void crash_set_kind(struct crash *crash, const char *kind)
{
    snprintf(crash->kind, sizeof crash->kind, "%s", kind);
}

void crash_set_ending(struct crash *crash, int signal, int exit_code)
{
    snprintf(crash->kind, sizeof crash->kind, signal ? "signal-%d" : "exit-status-%d",
             signal ? signal : exit_code);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].signal == signal)
            crash_set_kind(crash, signals[i].kind);
}

bool crash_is_signal(const struct crash *crash)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (crash_is(crash, signals[i].kind))
            return true;
    return crash_is(crash, KIND_STACK_OVERFLOW);
}

/* "SUMMARY: AddressSanitizer: heap-buffer-overflow (...)" */
static void read_kind(struct crash *crash, const char *line)
{
    const char *tool = line + strlen("SUMMARY: ");
    const char *word = strstr(tool, ": ");
    if (!word)
        return;
    crash->is_recoverable = starts_with(tool, "UndefinedBehavior");
    word = strstr(word, " leaked in ") ? KIND_LEAK : word + strlen(": ");

    for (size_t i = 0; i + 1 < sizeof crash->kind &&
                       (isalnum((unsigned char)word[i]) || (i > 0 && word[i] == '-'));
         i++)
        crash->kind[i] = (char)tolower((unsigned char)word[i]);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (crash_is(crash, signals[i].word))
            crash_set_kind(crash, signals[i].kind);
    if (crash_is(crash, "data"))
        crash_set_kind(crash, "data-race");
    crash->is_recoverable &= !crash_is_signal(crash);
}

static void read_facts(struct crash *crash, const char *report)
{
    char *copy = text_copy(report);
    for (char *rest = copy; rest && !*crash->kind;) {
        const char *line = strsep(&rest, "\n");
        const char *place = strstr(line, " at 0x");
        if (starts_with(line, "SUMMARY: "))
            read_kind(crash, line);
        else if (place && (starts_with(line, "READ of size") || starts_with(line, "WRITE of size")))
            snprintf(crash->access, sizeof crash->access, "%.*s", (int)(place - line), line);
    }
    free(copy);
    crash->was_denied_memory = strstr(report, "Sanitizer failed to allocate") != NULL;
    crash->is_wild_call = strstr(report, TRACE_WILD_CALL) != NULL;
}

/* Where a stack after the first belongs. NULL for one that only the report is to show. */
static struct stack *stack_under(struct crash *crash, const char *heading)
{
    if (strstr(heading, "allocated by") || strstr(heading, "value was created by") ||
        strstr(heading, " in frame"))
        return &crash->allocated;
    return strstr(heading, "freed by") ? &crash->freed : NULL;
}

/* Blocks that only hold each other have no direct leak among them, and the first stands for all. */
static void read_stacks(struct crash *crash, const char *report, size_t leak)
{
    char *copy = text_copy(report);
    const char *heading;
    struct stack stack;
    char *rest = copy;
    for (size_t number = 0; stack_read_next(&rest, &heading, &stack); number++) {
        bool is_main = number == leak && (leak == 0 || starts_with(heading, "Direct leak"));
        struct stack *kept = is_main ? &crash->stack : stack_under(crash, heading);
        if (is_main && crash_is(crash, KIND_LEAK)) {
            const char *end = strstr(heading, " allocated from");
            crash->message = text_format("%.*s", end ? (int)(end - heading) : 0, heading);
        }
        if (kept && !kept->frames)
            *kept = stack;
        else
            stack_free(&stack);
    }
    free(copy);
}

struct crash crash_parse(const char *report, size_t leak)
{
    struct crash crash = { .report = *report ? text_copy(report) : NULL };
    read_facts(&crash, report);
    read_stacks(&crash, report, leak);
    return crash;
}

void crash_free(struct crash *crash)
{
    free(crash->message);
    free(crash->report);
    free(crash->output);
    stack_free(&crash->stack);
    stack_free(&crash->allocated);
    stack_free(&crash->freed);
    *crash = (struct crash){ 0 };
}

void crashes_add(struct crashes *crashes, struct crash crash)
{
    crashes->items =
        memory_grow(crashes->items, &crashes->capacity, crashes->count + 1, sizeof crash);
    crashes->items[crashes->count++] = crash;
}

void crashes_free(struct crashes *crashes)
{
    for (size_t i = 0; i < crashes->count; i++)
        crash_free(&crashes->items[i]);
    free(crashes->items);
    *crashes = (struct crashes){ 0 };
}
