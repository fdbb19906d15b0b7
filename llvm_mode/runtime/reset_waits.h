/* The calls in which one thread may wait for another. A run's threads share one of the kernel's, so
 * such a call is made only if it would not block. Otherwise another thread gets its turn. */
#ifndef MOBFUZZ_RUNTIME_RESET_WAITS_H
#define MOBFUZZ_RUNTIME_RESET_WAITS_H

#include <stdbool.h>

#include "llvm_mode/runtime/reset_threads.h"

/* False for any other call, and for a wait that only the kernel could end properly. */
bool waits_serve(struct threads *threads, struct call *call, int private_fd);

/* Opening a named pipe waits for its other end, and no call can tell whether it would. */
bool waits_in_open(const struct threads *threads, int folder, const char *path, long flags);

#endif
