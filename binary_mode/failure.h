/* For a start that cannot go on. The fuzzer shows the end of stderr. */
#ifndef MOBFUZZ_BINARY_MODE_FAILURE_H
#define MOBFUZZ_BINARY_MODE_FAILURE_H

#include <stdio.h>
#include <unistd.h>

#include "protocol/syscall.h"
#include "protocol/translator.h"

static inline _Noreturn void fail(const char *cause)
{
    dprintf(STDERR_FILENO, TRANSLATOR_LIBRARY " cannot start: %s\n", cause);
    sys_exit(1);
}

#endif
