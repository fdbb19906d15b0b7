/* What the kernel tells of a process. */
#ifndef MOBFUZZ_PROTOCOL_RESIDENT_H
#define MOBFUZZ_PROTOCOL_RESIDENT_H

#include <stdbool.h>
#include <stdint.h>

/* The real memory that it holds; 0 if that cannot be told. Unlike its address space, this can be
 * limited under a sanitizer too. */
uint64_t resident_bytes(int pid);

bool has_several_threads(int pid);

/* Visits its threads until a visit returns false. True if there is a list, and none did. */
bool visit_threads(int pid, bool (*visit)(long id, void *context), void *context);

/* True if the process's own limit on file sizes bars it from writing more to fd, which it shares
 * with the caller. It may have ended, but must not have been reaped. */
bool has_reached_file_limit(int pid, int fd);

#endif
