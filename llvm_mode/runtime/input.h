/* What --input socket and --input argv share: the input's bytes, and the start of the runs. */
#ifndef MOBFUZZ_RUNTIME_INPUT_H
#define MOBFUZZ_RUNTIME_INPUT_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/messages.h"

/* Reads standard input, which the program then finds empty, and asks the fuzzer for its inputs in
 * memory. start becomes the fork server, if one is wanted. */
void input_open(void (*start)(uintptr_t stack_top));

/* Tells the fuzzer where the input goes. Returns once for each run, with its input. */
struct byte_span input_begin_run(const char *place, uintptr_t stack_top);

/* Whether a fork server is about to start, whose runs may be given the threads that exist now. */
bool input_can_carry_threads(void);

/* Makes this process the one whose runs count, as opposed to those that the program forks. */
void input_claim_process(void);
bool input_is_own_process(void);

/* Whether the process is known to have no children and to be nobody's fork, as in a reset worker.
 */
void input_note_unforked(bool is_unforked);
bool input_is_unforked(void);

/* While this is so, reset releases a run that starts a thread. */
void input_insist_on_real_threads(bool insists);
bool input_needs_real_threads(void);

/* Tells the fuzzer, or else stderr, why there can be no run, and exits. */
__attribute__((format(printf, 1, 2))) _Noreturn void input_fail(const char *format, ...);

#endif
