#include "tools/triage/message.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#define MESSAGE_MAX_BYTES 400u

/* In a report, the best first. */
static const struct {
    const char *start;
    const char *before; /* takes the start's place */
    const char *ends;
} phrases[] = {
    { "runtime error: ", "", "\n" },
    { " is located ", "the address is ", "[(\n" },
    { " on unknown address 0x", "the address is 0x", "(\n" },
};

static char *copy_until(const char *before, const char *text, const char *ends)
{
    size_t length = MIN(strcspn(text, ends), MESSAGE_MAX_BYTES);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    char *copy = text_format("%s%.*s", before, (int)length, text);
    for (char *end = copy; (end = strchr(end, '\n'));)
        *end = ' ';
    return copy;
}

static const char *start_of_line(const char *text, const char *within)
{
    while (within > text && within[-1] != '\n')
        within--;
    return within;
}

/* "    [32, 40) 'name' (line 7) <== Memory access at offset 40 overflows this variable" */
static char *of_local_variable(const char *report)
{
    const char *arrow = strstr(report, "<== Memory access at offset ");
    const char *name = arrow ? strchr(start_of_line(report, arrow), '\'') : NULL;
    return name && name < arrow ? copy_until("the nearest local variable is ", name, "<\n") : NULL;
}

static char *of_report(const char *report)
{
    char *message = of_local_variable(report);
    for (size_t i = 0; !message && i < COUNT_OF(phrases); i++) {
        const char *found = strstr(report, phrases[i].start);
        if (found)
            message =
                copy_until(phrases[i].before, found + strlen(phrases[i].start), phrases[i].ends);
    }
    return message;
}

/* What follows the last such phrase, or NULL. */
static const char *after_last(const char *text, const char *phrase)
{
    const char *after = NULL;
    while ((text = strstr(text, phrase)))
        after = text += strlen(phrase);
    return after;
}

/* "TYPE: TEXT", as libc++ has it. libstdc++ takes two lines. */
static char *of_exception(const char *output)
{
    const char *type = after_last(output, "uncaught exception of type ");
    if (type)
        return copy_until("", type, "");
    type = after_last(output, "terminate called after throwing an instance of '");
    if (!type)
        return NULL;
    const char *what = after_last(type, "'\n  what():  ");
    char *name = copy_until("", type, "'\n");
    char *text = what ? copy_until(": ", what, "") : text_copy("");
    char *message = text_format("%s%s", name, text);
    free(name);
    free(text);
    return message;
}

static void read_last_words(struct crash *crash)
{
    const char *line = start_of_line(crash->output, strchr(crash->output, '\0'));
    const char *assertion = strstr(line, ": Assertion ");
    crash->message = assertion ? NULL : of_exception(crash->output);
    if (assertion || crash->message)
        crash_set_kind(crash, assertion ? KIND_ASSERTION : KIND_EXCEPTION);
    if (!crash->message)
        crash->message = copy_until("", assertion ? assertion + strlen(": ") : line, "\n");
}

void message_find(struct crash *crash)
{
    if (crash->message)
        return;
    if (crash_family(crash) == FAMILY_GIVING_UP && crash->output)
        read_last_words(crash);
    else if (crash_family(crash) != FAMILY_GIVING_UP && crash->report &&
             !crash_is(crash, KIND_STACK_OVERFLOW))
        crash->message = of_report(crash->report);
}
