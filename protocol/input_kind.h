/* What an input is to the program: a file, a client's messages or arguments.
 *
 * The runtime learns the kind from variables, and takes the input from memory or else from standard
 * input. So a program repeats a run with no fuzzer there:
 *
 *     MOBFUZZ_INPUT=socket ./server <input */
#ifndef MOBFUZZ_PROTOCOL_INPUT_KIND_H
#define MOBFUZZ_PROTOCOL_INPUT_KIND_H

#include <stdbool.h>

enum input_kind { INPUT_FILE, INPUT_SOCKET, INPUT_ARGV, INPUT_KIND_COUNT };

/* Ends in NULL. */
extern const char *const input_kind_names[INPUT_KIND_COUNT + 1];

#define INPUT_KIND_VARIABLE     "MOBFUZZ_INPUT"
#define INPUT_SOCKET_VARIABLE   "MOBFUZZ_SOCKET"
#define INPUT_WRITABLE_VARIABLE "MOBFUZZ_WRITABLE"
#define INPUT_SCRATCH_VARIABLE  "__MOBFUZZ_SCRATCH"

/* From the runtime to the fuzzer. The text need not end in a NUL. */
struct input_note {
    bool is_ready;  /* the program has come to take its input, and the text says where */
    bool is_failed; /* it never will, and the text says why */
    char text[254];
};

#endif
