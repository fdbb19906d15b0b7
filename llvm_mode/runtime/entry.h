/* The link names that macros, and other people's harness drivers, use directly. */
#ifndef MOBFUZZ_RUNTIME_ENTRY_H
#define MOBFUZZ_RUNTIME_ENTRY_H

#include <stdint.h>

#include "protocol/instrumentation.h"

/* __AFL_INIT: starts the fork server here. Further calls do nothing. */
void __afl_manual_init(void);

/* __AFL_LOOP: true once for each input, at most limit times in one process. */
int __afl_persistent_loop(unsigned limit);

/* A harness defines this as 1 to ask for its input in memory. If the fuzzer agrees, the two
 * pointers are set before the first input and never move. Otherwise they stay NULL. */
extern int __afl_sharedmem_fuzzing;
extern unsigned char *__afl_fuzz_ptr;
extern unsigned *__afl_fuzz_len;

/* Behind __AFL_FUZZ_TESTCASE_LEN. Reads standard input until it ends, fails or fills the buffer,
 * and returns the bytes read. */
unsigned __mobfuzz_read_stdin(unsigned char *buffer, unsigned capacity);

/* The start of the edge map. It is always writable. */
extern uint8_t *__afl_area_ptr;

/* MOBFUZZ_MAXIMIZE, of include/mobfuzz.h. */
void __mobfuzz_maximize(const char *name, double value);

/* For a weak, hidden name that the compiler command may define at the link. A test for NULL would
 * not do, since gold gives an undefined one the program's base address. */
#define IS_DEFINED_BY_LINK(name) ((const void *)(name) == (const void *)__mobfuzz_scratch)

#endif
