/* How much real memory a process holds. Unlike its address space, this can be limited under a
 * sanitizer too. */
#ifndef MOBFUZZ_LLVM_MODE_COMMON_RESIDENT_H
#define MOBFUZZ_LLVM_MODE_COMMON_RESIDENT_H

#include <stdint.h>

/* 0 if it cannot be told. */
uint64_t resident_bytes(int pid);

#endif
