/* What is known of one failure. As in the fuzzers' folders, a leak counts as a crash, and here a
 * hang does too. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_CRASH_H
#define MOBFUZZ_TOOLS_TRIAGE_CRASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tools/triage/stack.h"

/* All zero is empty. Its texts are NULL where there is none. */
struct crash {
    char kind[64];   /* lower-case words joined by hyphens, such as "heap-buffer-overflow" */
    char access[32]; /* such as "WRITE of size 4", or "" */
    char *message;   /* one line, such as the assertion, or the exception's type and text */
    char *report;    /* a sanitizer's or libcrashtrace's, with addresses for frames */
    char *output;    /* the end of the program's own stderr */

    bool has_sanitizer;     /* the build has */
    bool is_recoverable;    /* left to itself, the sanitizer reports it and goes on */
    bool was_denied_memory; /* left to itself, the sanitizer would have stopped there */
    bool is_wild_call;

    struct stack stack;
    struct stack allocated; /* of the memory in question; for a local variable, its function */
    struct stack freed;

    /* Places in the stack, set by blame.h. The first is shown, and the second tells the bug. */
    size_t place;
    size_t blamed;
    uint64_t walk; /* if not 0, the mark of a short loop that is blamed instead of its line */
};

/* What one run has shown: a crash for each place that leaks, and otherwise one at most. */
struct crashes {
    struct crash *items;
    size_t count;
    size_t capacity;
};

#define KIND_ABORT          "abort"
#define KIND_ASSERTION      "assertion-failure"
#define KIND_EXCEPTION      "uncaught-exception"
#define KIND_STACK_OVERFLOW "stack-overflow"
#define KIND_LEAK           "memory-leak"
#define KIND_OUT_OF_MEMORY  "out-of-memory"
#define KIND_ENDLESS_LOOP   "endless-loop"
#define KIND_ENDLESS_WAIT   "endless-wait"
#define KIND_HANG           "hang" /* at an unknown place */
#define KIND_SLOW           "slow-input"

/* One mistake shows as any kind of its family, by the input and the build. */
enum family { FAMILY_OWN_KIND, FAMILY_BAD_ACCESS, FAMILY_GIVING_UP, FAMILY_HANG };

enum family crash_family(const struct crash *crash);
bool crash_is(const struct crash *crash, const char *kind);
void crash_set_kind(struct crash *crash, const char *kind);

/* Names the kind after a signal, or after an exit status if that is 0. */
void crash_set_ending(struct crash *crash, int signal, int exit_code);

/* True if its kind says no more than a signal does. */
bool crash_is_signal(const struct crash *crash);

/* Takes any text. What it lacks is left empty. Of a report of leaks it reads the direct one with
 * that number, from 0. */
struct crash crash_parse(const char *report, size_t leak);

void crash_free(struct crash *crash);

/* Takes over the crash. */
void crashes_add(struct crashes *crashes, struct crash crash);
void crashes_free(struct crashes *crashes);

#endif
