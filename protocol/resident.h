/* What /proc tells of a process. */
#ifndef MOBFUZZ_PROTOCOL_RESIDENT_H
#define MOBFUZZ_PROTOCOL_RESIDENT_H

#include <stdbool.h>
#include <stdint.h>

/* The real memory that it holds; 0 if that cannot be told. Unlike its address space, this can be
 * limited under a sanitizer too. */
uint64_t resident_bytes(int pid);

bool has_several_threads(int pid);

#endif
