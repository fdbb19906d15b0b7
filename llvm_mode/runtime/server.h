/* The fork server. It stays where the program was about to start, and forks a child for each run
 * or a worker for many. It enforces the limits, and records a run whose process could not. */
#ifndef MOBFUZZ_RUNTIME_SERVER_H
#define MOBFUZZ_RUNTIME_SERVER_H

#include "llvm_mode/runtime/session.h"

/* Returns only in a child, with its first input delivered, and gives the mode that the child runs
 * in. Under MODE_RESET it returns once for every input. */
enum request_mode server_run(const struct session *session, struct input_file *file,
                             uintptr_t stack_top);

#endif
