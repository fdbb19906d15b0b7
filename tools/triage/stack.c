#include "tools/triage/stack.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

void stack_add(struct stack *stack, struct frame frame)
{
    stack->frames = memory_grow(stack->frames, &stack->capacity, stack->count + 1, sizeof frame);
    if (frame.function)
        frame.key = text_format("%s\n%s", frame.function, frame.file ? frame.file : "");
    stack->frames[stack->count++] = frame;
}

void stack_drop_inner(struct stack *stack, size_t count)
{
    if (count == 0)
        return;
    for (struct frame *frame = stack->frames; frame < stack->frames + count; frame++) {
        free(frame->module);
        free(frame->function);
        free(frame->file);
        free(frame->key);
    }
    stack->count -= count;
    memmove(stack->frames, stack->frames + count, stack->count * sizeof *stack->frames);
}

void stack_free(struct stack *stack)
{
    stack_drop_inner(stack, stack->count);
    free(stack->frames);
    *stack = (struct stack){ 0 };
}

static bool is_frame(const char *line)
{
    return line[strspn(line, " ")] == '#';
}

/* "#3 0x55d0 (/path/of module+0x12ab)", perhaps with a build id after it. An address in no
 * module has "<null>" there. */
void stack_read_line(struct stack *stack, const char *line)
{
    const char *open = is_frame(line) ? strchr(line, '(') : NULL;
    const char *plus = NULL;
    for (const char *next = open; next && (next = strstr(next + 1, "+0x"));)
        plus = next;
    if (plus && !starts_with(open, "(<null>+"))
        stack_add(stack,
                  (struct frame){ .module = text_format("%.*s", (int)(plus - open - 1), open + 1),
                                  .offset = strtoull(plus + 1, NULL, 16) });
}

bool stack_read_next(char **rest, const char **heading, struct stack *stack)
{
    *heading = "";
    *stack = (struct stack){ 0 };
    while (*rest && !is_frame(*rest))
        *heading = strsep(rest, "\n");
    bool has_one = *rest != NULL;
    while (*rest && is_frame(*rest))
        stack_read_line(stack, strsep(rest, "\n"));
    return has_one;
}

bool frame_is_entry(const struct frame *frame)
{
    return strcmp(frame->function, "main") == 0 ||
           strcmp(frame->function, "LLVMFuzzerTestOneInput") == 0;
}

char *function_short_name(const char *function)
{
    char *plain = text_copy(function);
    if (!strchr(function, '('))
        return plain;
    char *end = plain;
    unsigned depth = 0;
    for (const char *at = function; *at && !(depth == 0 && starts_with(at, " const")); at++) {
        if (depth == 0 && starts_with(at, "operator")) {
            size_t length = strlen("operator") + 1 +
                            strcspn(at + strlen("operator") + !!at[strlen("operator")], "(");
            end = mempcpy(end, at, strnlen(at, length));
            break;
        }
        depth += *at == '<' || *at == '(';
        if (depth == 0)
            *end++ = *at;
        if (depth == 0 && *at == ' ')
            end = plain;
        depth -= depth > 0 && (*at == '>' || *at == ')');
    }
    *end = '\0';
    const char *start = plain + strspn(plain, ":");
    return memmove(plain, start, strlen(start) + 1);
}

char *frame_in_words(const struct frame *frame, bool with_folder)
{
    struct text_buffer text = { 0 };
    char *function = function_short_name(frame->function);
    text_append(&text, "%s", function);
    free(function);
    if (frame->file)
        text_append(&text, " at %s", with_folder ? frame->file : path_name(frame->file));
    if (frame->line)
        text_append(&text, ":%u", frame->line);
    return text.text;
}
