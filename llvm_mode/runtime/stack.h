/* The stack objective: how far the stack pointer gets from the base of its own stack. */
#ifndef MOBFUZZ_RUNTIME_STACK_H
#define MOBFUZZ_RUNTIME_STACK_H

#include <stdint.h>

#include "protocol/instrumentation.h"

/* Once, before any run: names the gauges to keep, and learns the extent of the main stack. */
void stack_attach(struct gauges *gauges);

/* Forgets all earlier depth and resets the stack fields of the gauges. Depth on the calling
 * thread's stack then counts from top. It runs before every input and makes no system call. */
void stack_begin_run(uintptr_t top);

/* Takes a sample that fell outside the visited stretch. Makes no system call and allocates
 * nothing, so that it is safe in signal handlers and in any thread. */
void stack_visit(uintptr_t stack_pointer, uint32_t function);

#endif
