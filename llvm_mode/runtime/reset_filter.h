/* The seccomp filter of a reset worker. It is an allow-list: a call goes straight through only if
 * it leaves nothing behind in the process but new descriptors, or if the runtime makes it. Every
 * other call raises SIGSYS instead of running. */
#ifndef MOBFUZZ_RUNTIME_RESET_FILTER_H
#define MOBFUZZ_RUNTIME_RESET_FILTER_H

#include <stdbool.h>

/* Descriptors from first_free_fd up to private_fd can only be the run's own. */
bool filter_install(int first_free_fd, int private_fd);

#endif
