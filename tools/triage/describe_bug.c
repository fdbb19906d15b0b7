#include "tools/triage/describe_bug.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Frees the piece. */
static void add_piece(struct text_buffer *text, const char *before, char *piece, const char *after)
{
    text_append(text, "%s%s%s", before, piece, after);
    free(piece);
}

struct name_list describe_cycle(const struct bug *bug)
{
    struct name_list functions = { 0 };
    for (size_t i = 0; i < bug->cycle.count; i++) {
        name_list_add(&functions, bug->cycle.names[i]);
        functions.names[i][strcspn(functions.names[i], "\n")] = '\0';
    }
    return functions;
}

size_t describe_shown_frames(const struct stack *stack)
{
    for (size_t i = 0; i < MIN(stack->count, TRIAGE_SHOWN_FRAMES); i++)
        if (frame_is_entry(&stack->frames[i]))
            return i + 1;
    return MIN(stack->count, TRIAGE_SHOWN_FRAMES);
}

char *describe_bug_title(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    struct text_buffer text = { 0 };
    text_append(&text, "%s", crash->kind);
    if (*crash->access)
        text_append(&text, " (%s)", crash->access);
    if (crash_is(crash, KIND_EXCEPTION) && crash->message) {
        const char *type = crash->message;
        const char *end = strstr(type, ": ");
        text_append(&text, " (%.*s)", (int)(end ? (size_t)(end - type) : strlen(type)), type);
    }
    if (bug_place(bug))
        add_piece(&text, " in ", frame_in_words(bug_place(bug), false), "");
    if (bug_caller(bug))
        add_piece(&text, ", called from ", frame_in_words(bug_caller(bug), false), "");
    return text.text;
}

static void add_stack(struct text_buffer *text, const char *label, const struct stack *stack)
{
    for (size_t i = 0; i < describe_shown_frames(stack); i++) {
        text_append(text, "%-8s#%zu ", i == 0 ? label : "", i);
        add_piece(text, "", frame_in_words(&stack->frames[i], true), "\n");
    }
}

char *describe_stacks(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    struct text_buffer text = { 0 };
    struct name_list cycle = describe_cycle(bug);
    for (size_t i = 0; i < cycle.count; i++)
        add_piece(&text, i == 0 ? "cycle   " : "        ", function_short_name(cycle.names[i]),
                  "\n");
    name_list_free(&cycle);

    add_stack(&text, "stack", &crash->stack);
    bool was_killed = bug_is_hang(bug) || crash_is(crash, KIND_OUT_OF_MEMORY);
    if (crash->stack.count == 0)
        text_append(&text, "stack   unknown: the program is static, %s\n",
                    was_killed ? "blocks signals, or was killed before it could be sampled"
                               : "handles the signal itself, or exits");
    add_stack(&text, "freed", &crash->freed);
    add_stack(&text, "alloc", &crash->allocated);
    return text.text;
}
