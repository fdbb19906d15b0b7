/* SHA-1 (FIPS 180-4), by which libFuzzer names files. It guards nothing here. */
#ifndef MOBFUZZ_BASE_SHA1_H
#define MOBFUZZ_BASE_SHA1_H

#include <stddef.h>

struct sha1 {
    char hex[41];
};

struct sha1 sha1_of(const void *bytes, size_t size);

#endif
