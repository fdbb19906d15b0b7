/* Carries a program's threads over a fork, which would copy only one.
 *
 * Each of the others is interrupted, leaves its registers on its own stack, and ends without libc's
 * knowledge. Later a new thread of the kernel's takes up that stack and storage, in the same system
 * call. Only its id is new. Only x86-64 has it. */
#ifndef MOBFUZZ_RUNTIME_CARRY_OVER_H
#define MOBFUZZ_RUNTIME_CARRY_OVER_H

#include <stdint.h>

/* Call it while the other threads sleep. Runs the function on the first thread, with the others
 * set aside, and brings them back in each process in which it returns. Any that cannot be set aside
 * are left running. */
void carry_threads_over(void (*function)(void));

/* As fork. But if threads are set aside, neither libc nor the program is told that they are lost.
 */
int carry_over_fork(void);

/* How long the threads have been set aside, which counts against none of their timeouts. */
uint64_t carry_over_absence_ns(void);

#endif
