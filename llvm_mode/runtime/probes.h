/* What the pass's stack and comparison probes call and read. The pass uses these by name. */
#ifndef MOBFUZZ_RUNTIME_PROBES_H
#define MOBFUZZ_RUNTIME_PROBES_H

#include <stddef.h>
#include <stdint.h>

/* The callee saves the registers that it uses, so that a probe costs its caller no spills. */
#if defined(__x86_64__) && defined(__clang__)
#define PROBE __attribute__((preserve_most))
#else
#define PROBE
#endif

/* The stack pointer has left the visited stretch, in the function with this hash of its name.
 * At least frame_bytes above it belong to that function. */
PROBE void __mobfuzz_visit_stack(uintptr_t stack_pointer, uint32_t function, size_t frame_bytes);

/* How many bits are set in each byte value. */
extern const uint8_t __mobfuzz_bit_counts[256];

/* Each runs just before its namesake, and raises *site to the length of the matching prefix. None
 * reads past the first difference, or calls libc, which a sanitizer may have intercepted. */
PROBE void __mobfuzz_memcmp(const void *a, const void *b, size_t size, uint8_t *site);
PROBE void __mobfuzz_strcmp(const char *a, const char *b, uint8_t *site);
PROBE void __mobfuzz_strncmp(const char *a, const char *b, size_t size, uint8_t *site);
PROBE void __mobfuzz_strcasecmp(const char *a, const char *b, uint8_t *site);
PROBE void __mobfuzz_strncasecmp(const char *a, const char *b, size_t size, uint8_t *site);

/* The same for the longest prefix of the needle that occurs early in the haystack. */
PROBE void __mobfuzz_strstr(const char *haystack, const char *needle, uint8_t *site);
PROBE void __mobfuzz_strcasestr(const char *haystack, const char *needle, uint8_t *site);
PROBE void __mobfuzz_memmem(const void *haystack, size_t haystack_size, const void *needle,
                            size_t needle_size, uint8_t *site);

/* The same two for a function of the C++ library that has no probes. The shapes are from
 * pack_shapes. */
PROBE void __mobfuzz_compare_sequences(uint32_t shapes, const void *left, uint64_t left_extent,
                                       const void *right, uint64_t right_extent, uint8_t *site);
PROBE void __mobfuzz_search_sequence(uint32_t shapes, const void *left, uint64_t left_extent,
                                     const void *right, uint64_t right_extent, uint8_t *site);

#endif
