/* The kinds of input that the runtime has to deliver itself.
 *
 *   input.c          the bytes, and the start of the runs
 *   input_argv.c     --input argv
 *   input_guards.c   what keeps a run from the network, and from the user's files
 *   patch.c          how main and libc's functions are replaced
 *   socket_client.c  --input socket, whose header lists its other files */
#ifndef MOBFUZZ_RUNTIME_INPUT_KINDS_H
#define MOBFUZZ_RUNTIME_INPUT_KINDS_H

#include <stdbool.h>
#include <stdint.h>

/* Before the runtime attaches to its parent. True if the variables ask for such a kind, which will
 * then call start in its own time. */
bool input_kinds_install(void (*start)(uintptr_t stack_top));

#endif
