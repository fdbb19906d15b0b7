#include "tools/triage/blame.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "config.h"

/* Frames further out than this have no say in which bug it is. */
#define MARKED_FRAMES 16u

/* A longer function is no helper, whatever its name. */
#define NAMED_STATEMENTS 30u

/* The caller of a small helper is one too only if it does little but call. */
#define WRAPPER_STATEMENTS 2u

/* A loop this short that runs off the end of its memory may do so at any of its lines. */
#define WALK_STATEMENTS 4u

static const char *const system_modules[] = {
    "libc.so",  "libc-",         "libm.so",       "libpthread", "libstdc++", "libc++",
    "libgcc_s", "ld-linux",      "libasan",       "libubsan",   "libtsan",   "libclang_rt",
    "liblsan",  "libcrashtrace", "libdislocator", "linux-vdso", "?"
};

static const char *const system_functions[] = { "__asan",
                                                "__interceptor",
                                                "___interceptor",
                                                "__sanitizer",
                                                "__ubsan",
                                                "__msan",
                                                "__tsan",
                                                "__lsan",
                                                "__mobfuzz",
                                                "__afl",
                                                "__cmplog",
                                                "__clang_call_terminate",
                                                "__do_global_dtors",
                                                "operator new",
                                                "operator delete" };

static const char *const system_sources[] = { "/compiler-rt/", "/libsanitizer/",
                                              "/include/c++/", "llvm_mode/runtime/",
                                              "../llvm_mode/", "/bits/string_fortified.h",
                                              "/bits/stdio2.h" };

/* An abort that passes through one of these says more than that. */
static const struct {
    const char *function;
    const char *kind;
} telling_functions[] = {
    { "__assert_fail", KIND_ASSERTION },          { "__stack_chk_fail", "stack-smashing" },
    { "__chk_fail", "buffer-overflow" },          { "__cxa_throw", KIND_EXCEPTION },
    { "__clang_call_terminate", KIND_EXCEPTION },
};

/* What the source says to give up. */
static const char *const giving_up[] = { "abort", "raise", "throw", "terminate", "__builtin_trap" };

/* A function is taken to give up if its name ends in one of these words. The first few may stand
 * anywhere in it. */
static const char *const telling_words[] = { "die",   "fatal",  "panic",       "abort", "assert",
                                             "fail",  "failed", "failure",     "error", "err",
                                             "throw", "raise",  "unreachable", "bail",  "crash" };
#define WORDS_THAT_TELL_ANYWHERE 3u

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(text, prefixes[i]))
            return true;
    return false;
}

bool blame_is_system(const struct frame *frame)
{
    for (size_t i = 0; frame->file && i < COUNT_OF(system_sources); i++)
        if (strstr(frame->file, system_sources[i]))
            return true;
    return starts_with_any(path_name(frame->module), system_modules, COUNT_OF(system_modules)) ||
           starts_with_any(frame->function, system_functions, COUNT_OF(system_functions));
}

/* A sanitizer's strlen or free is linked into the program under that very name. It has no source
 * line, and either the C library has its name, or other frames of its module have lines. */
static bool is_interceptor(const struct stack *stack, const struct frame *frame)
{
    if (frame->line)
        return false;
    for (size_t i = 0; i < stack->count; i++)
        if (stack->frames[i].line && strcmp(stack->frames[i].module, frame->module) == 0)
            return !frame->file || !strchr(frame->file, '/');
    return dlsym(RTLD_NEXT, frame->function) != NULL;
}

size_t blame_count_foreign(const struct stack *stack, bool has_sanitizer)
{
    for (size_t i = 0; i < stack->count; i++)
        if (!blame_is_system(&stack->frames[i]) &&
            !(has_sanitizer && is_interceptor(stack, &stack->frames[i])))
            return i;
    return 0;
}

static void drop_foreign(struct crash *crash, struct stack *stack)
{
    size_t count = blame_count_foreign(stack, crash->has_sanitizer);
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < COUNT_OF(telling_functions); row++)
            if (strstr(stack->frames[i].function, telling_functions[row].function) &&
                crash_is(crash, KIND_ABORT))
                crash_set_kind(crash, telling_functions[row].kind);
    stack_drop_inner(stack, count);
}

/* Words are parted as in on_error, onError and Log::error. */
static bool has_telling_name(const struct frame *frame)
{
    char *name = function_short_name(frame->function);
    bool tells = false;
    for (const char *at = name; *at; at++) {
        bool begins_word = at == name || !isalpha((unsigned char)at[-1]) ||
                           (isupper((unsigned char)*at) && islower((unsigned char)at[-1]));
        for (size_t i = 0; begins_word && i < COUNT_OF(telling_words); i++) {
            size_t length = strlen(telling_words[i]);
            tells |=
                strncasecmp(at, telling_words[i], length) == 0 &&
                (i < WORDS_THAT_TELL_ANYWHERE ? !islower((unsigned char)at[length]) : !at[length]);
        }
    }
    free(name);
    return tells;
}

static bool may_be_as_named(const struct frame *frame, struct sources *sources)
{
    return !source_is_there(sources, frame) || source_is_small(sources, frame, NAMED_STATEMENTS);
}

bool blame_is_allocator(const struct frame *frame, struct sources *sources)
{
    char *name = function_short_name(frame->function);
    bool is_named = strcasestr(name, "alloc") || strcasestr(name, "dup");
    free(name);
    return is_named && may_be_as_named(frame, sources);
}

/* Given that its callee, if the stack has one, never returns. */
static bool never_returns(const struct stack *stack, size_t index, struct sources *sources)
{
    const struct frame *frame = &stack->frames[index];
    bool always = has_telling_name(frame) && may_be_as_named(frame, sources);
    for (size_t i = 0; index == 0 && i < COUNT_OF(giving_up); i++)
        always |= source_always_calls(sources, frame, giving_up[i]);
    if (index > 0) {
        char *callee = function_short_name(frame[-1].function);
        const char *colon = strrchr(callee, ':');
        always |= source_always_calls(sources, frame, colon ? colon + 1 : callee);
        free(callee);
    }
    return always;
}

/* A function that overruns its own memory has nobody else to blame. Some give up by writing to
 * address 0. */
static bool is_small_helper(const struct crash *crash, size_t index, struct sources *sources)
{
    const struct frame *frame = &crash->stack.frames[index];
    unsigned statements = index == crash->place ? TRIAGE_HELPER_STATEMENTS : WRAPPER_STATEMENTS;
    if (crash->allocated.count > 0 && strcmp(crash->allocated.frames[0].key, frame->key) == 0)
        return false;
    if (crash_is(crash, KIND_LEAK) && blame_is_allocator(frame, sources))
        return true;
    return source_is_small(sources, frame, statements) ||
           (has_telling_name(frame) && source_always_calls(sources, frame, "0"));
}

static bool may_be_helpers_fault(const struct crash *crash)
{
    enum family family = crash_family(crash);
    return (family == FAMILY_BAD_ACCESS && !crash->is_wild_call) || family == FAMILY_GIVING_UP ||
           crash_is(crash, KIND_LEAK) || crash_is(crash, "double-free") ||
           crash_is(crash, "bad-free");
}

bool blame_may_pass_on(const struct stack *stack, size_t index)
{
    if (index + 1 >= stack->count || index + 1 >= MARKED_FRAMES)
        return false;
    const struct frame *frame = &stack->frames[index];
    return !frame_is_entry(frame) && !blame_is_system(frame + 1) &&
           strcmp(frame->key, frame[1].key) != 0;
}

void blame_find(struct crash *crash, struct sources *sources)
{
    struct stack *stack = &crash->stack;
    drop_foreign(crash, stack);
    drop_foreign(crash, &crash->allocated);
    drop_foreign(crash, &crash->freed);
    for (size_t i = 0; i < stack->count && i < MARKED_FRAMES; i++)
        stack->frames[i].mark = source_mark(sources, &stack->frames[i]);

    size_t index = 0;
    while (crash_family(crash) == FAMILY_GIVING_UP && blame_may_pass_on(stack, index) &&
           never_returns(stack, index, sources))
        index++;
    crash->place = index;
    while (may_be_helpers_fault(crash) && blame_may_pass_on(stack, index) &&
           is_small_helper(crash, index, sources))
        index++;
    crash->blamed = index;
    if (crash_family(crash) == FAMILY_BAD_ACCESS && index == crash->place && index < stack->count)
        crash->walk = source_walk_mark(sources, &stack->frames[index], WALK_STATEMENTS);
}
