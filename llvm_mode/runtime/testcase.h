/* The input of a harness when no fuzzer sends it through shared memory. */
#ifndef MOBFUZZ_RUNTIME_TESTCASE_H
#define MOBFUZZ_RUNTIME_TESTCASE_H

/* Behind __AFL_FUZZ_TESTCASE_LEN. Reads standard input until it ends, fails or fills the buffer,
 * and returns the bytes read. */
unsigned __mobfuzz_read_stdin(unsigned char *buffer, unsigned capacity);

#endif
