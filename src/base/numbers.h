/* The smaller and the greater of two values. Each evaluates an argument twice. */
#ifndef MOBFUZZ_BASE_NUMBERS_H
#define MOBFUZZ_BASE_NUMBERS_H

#define MIN(a, b)               ((a) < (b) ? (a) : (b))
#define MAX(a, b)               ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#endif
