#include "tools/triage/signature.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

static const char *const system_modules[] = {
    "libc.so",  "libc-",         "libm.so",    "libpthread", "libstdc++", "libc++",
    "libgcc_s", "ld-linux",      "libasan",    "libubsan",   "libtsan",   "libclang_rt",
    "liblsan",  "libcrashtrace", "linux-vdso", "?"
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
    { "__assert_fail", "assertion-failure" },
    { "__stack_chk_fail", "stack-smashing" },
    { "__chk_fail", "buffer-overflow" },
    { "__cxa_throw", "uncaught-exception" },
    { "__clang_call_terminate", "uncaught-exception" },
};

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(text, prefixes[i]))
            return true;
    return false;
}

static bool is_system_frame(const struct frame *frame)
{
    for (size_t i = 0; frame->file && i < COUNT_OF(system_sources); i++)
        if (strstr(frame->file, system_sources[i]))
            return true;
    return starts_with_any(path_name(frame->module), system_modules, COUNT_OF(system_modules)) ||
           starts_with_any(frame->function, system_functions, COUNT_OF(system_functions));
}

/* A sanitizer's strlen or free is linked into the program under that very name. It has no source
 * line, and either the C library has its name, or other frames of its module have lines. */
static bool is_interceptor(const struct crash *crash, const struct frame *frame)
{
    if (!crash->has_sanitizer || frame->line)
        return false;
    for (size_t i = 0; i < crash->frame_count; i++)
        if (crash->frames[i].line && strcmp(crash->frames[i].module, frame->module) == 0)
            return !frame->file || !strchr(frame->file, '/');
    return dlsym(RTLD_NEXT, frame->function) != NULL;
}

void signature_find_blame(struct crash *crash)
{
    size_t first = 0;
    for (; first < crash->frame_count; first++) {
        const struct frame *frame = &crash->frames[first];
        if (!is_system_frame(frame) && !is_interceptor(crash, frame))
            break;
        for (size_t i = 0; i < COUNT_OF(telling_functions); i++)
            if (strstr(frame->function, telling_functions[i].function) &&
                strcmp(crash->kind, "abort") == 0)
                snprintf(crash->kind, sizeof crash->kind, "%s", telling_functions[i].kind);
    }
    if (first == 0 || first == crash->frame_count)
        return;

    struct crash dropped = { .frames = memory_copy(crash->frames, first * sizeof *crash->frames),
                             .frame_count = first };
    crash->frame_count -= first;
    memmove(crash->frames, crash->frames + first, crash->frame_count * sizeof *crash->frames);
    crash_free(&dropped);
}

/* Returns whether there were any. */
static bool add_repeated(const struct crash *crash, size_t first, bool of_system,
                         struct name_list *keys)
{
    bool has_any = false;
    for (size_t i = first; i < crash->frame_count; i++) {
        const char *key = crash->frames[i].key;
        size_t later = i + 1;
        while (later < crash->frame_count && strcmp(crash->frames[later].key, key) != 0)
            later++;
        if (later == crash->frame_count || is_system_frame(&crash->frames[i]) != of_system)
            continue;
        has_any = true;
        if (!name_list_has(keys, key))
            name_list_add(keys, key);
    }
    return has_any;
}

void signature_add_recursion(const struct crash *crash, struct name_list *keys)
{
    /* The top of an overflow is whatever happened to be running when the stack ran out. Its cycle
     * may lie wholly in a library, as in std::regex. */
    size_t first = crash_is_overflow(crash) ? crash->frame_count / 4 : 0;
    if (!add_repeated(crash, first, false, keys) && crash_is_overflow(crash))
        add_repeated(crash, first, true, keys);
}

bool signature_cycles_meet(const struct name_list *a, const struct name_list *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (name_list_has(b, a->names[i]))
            return true;
    return false;
}

char *signature_of(const struct crash *crash, unsigned depth, const struct name_list *recursive)
{
    struct text_buffer signature = { 0 };
    text_append(&signature, "%s", crash->kind);
    bool gave_up =
        strcmp(crash->kind, "abort") == 0 || strcmp(crash->kind, "assertion-failure") == 0;
    for (size_t i = 0, taken = 0; i < crash->frame_count && taken < depth; i++) {
        const struct frame *frame = &crash->frames[i];
        if (i > 0 && is_system_frame(frame))
            continue;
        bool has_line = taken == 0 || (taken == 1 && gave_up);
        bool recurs = name_list_has(recursive, frame->key);
        if (has_line || !recurs)
            text_append(&signature, "\n%s:%u", frame->key, has_line ? frame->line : 0);
        taken = recurs ? depth : taken + 1;
    }
    return signature.text;
}
