#include "tools/triage/samples.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config.h"
#include "tools/preload/crashtrace.h"
#include "tools/triage/blame.h"

/* The lines at which the innermost frame has been seen. */
struct span {
    unsigned first;
    unsigned last;
};

static void widen(struct span *span, unsigned line)
{
    if (line)
        *span = (struct span){ span->first ? MIN(span->first, line) : line, MAX(span->last, line) };
}

static void step_out(struct stack *stack, struct span *span, size_t count)
{
    stack_drop_inner(stack, count);
    if (count > 0)
        *span = (struct span){ stack->frames[0].line, stack->frames[0].line };
}

static void keep_common(struct stack *common, struct span *span, const struct stack *sample)
{
    size_t shared = 0;
    const struct frame *last_shared = NULL;
    while (shared < MIN(common->count, sample->count)) {
        const struct frame *ours = &common->frames[common->count - 1 - shared];
        const struct frame *theirs = &sample->frames[sample->count - 1 - shared];
        if (strcmp(ours->key, theirs->key) != 0)
            break;
        shared++;
        last_shared = theirs;
        if (ours->line != theirs->line)
            break;
    }
    if (last_shared) {
        step_out(common, span, common->count - shared);
        widen(span, last_shared->line);
    }
}

static unsigned loop_of(const struct frame *frame, struct span span, struct sources *sources)
{
    struct frame seen = *frame;
    seen.line = span.first;
    return source_loop_around(sources, &seen, span.first, span.last);
}

/* A small helper that has no loop does return, even if no sample has caught that. */
static void settle_line(struct stack *stack, struct span span, bool seeks_loop,
                        struct sources *sources)
{
    unsigned loop;
    while (!(loop = seeks_loop ? loop_of(stack->frames, span, sources) : 0) &&
           blame_may_pass_on(stack, 0) &&
           (source_is_small(sources, stack->frames, TRIAGE_HELPER_STATEMENTS) ||
            blame_is_allocator(stack->frames, sources)))
        step_out(stack, &span, 1);

    /* Without a loop it is the recursion that takes the time, at no line or depth in particular. */
    size_t depth = 1;
    while (seeks_loop && !loop && depth < stack->count &&
           strcmp(stack->frames[depth].key, stack->frames[0].key) == 0)
        depth++;
    stack_drop_inner(stack, depth - 1);
    if (depth > 1)
        span.first = span.last = stack->frames[0].function_line;
    stack->frames[0].line = loop ? loop : span.first == span.last ? span.first : 0;
}

/* The program's own call, without a sanitizer's prefix. */
static char *name_wait(const struct frame *callee)
{
    const char *name = callee->function + strspn(callee->function, "_");
    name += starts_with(name, "interceptor_") ? strlen("interceptor_") : 0;
    name += starts_with(name, "GI_") ? strlen("GI_") : 0;
    char *short_name = function_short_name(name + strspn(name, "_"));
    char *message = text_format("in %s", short_name);
    free(short_name);
    return message;
}

bool samples_read(struct crash *crash, const char *heading, struct symbols *symbols,
                  struct sources *sources)
{
    /* Threads that wait have a sample each, and the first stands for all. */
    bool waits = strcmp(heading, TRACE_WAITING) == 0 || strcmp(heading, TRACE_JOINING) == 0;
    char *copy = text_copy(crash->report ? crash->report : "");
    struct stack *common = &crash->stack;
    stack_free(common);
    struct span span = { 0 };
    const char *found;
    struct stack sample;

    /* The kill may have cut the last one short. */
    for (char *rest = copy; stack_read_next(&rest, &found, &sample); stack_free(&sample)) {
        if (strcmp(found, heading) != 0 || !rest || *rest != '\n' || (waits && common->count > 0))
            continue;
        symbols_resolve(symbols, &sample);
        size_t foreign = blame_count_foreign(&sample, crash->has_sanitizer);
        if (waits && foreign > 0)
            crash->message = name_wait(&sample.frames[foreign - 1]);
        stack_drop_inner(&sample, foreign);
        if (common->count > 0) {
            keep_common(common, &span, &sample);
        } else if (sample.count > 0) {
            *common = sample;
            widen(&span, sample.frames[0].line);
            sample = (struct stack){ 0 };
        }
    }
    free(copy);
    if (common->count == 0)
        return false;
    step_out(common, &span, blame_count_foreign(common, crash->has_sanitizer));
    settle_line(common, span, !waits, sources);
    return true;
}
