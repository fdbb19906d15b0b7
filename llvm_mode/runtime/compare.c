/* The cmp objective at calls such as strcmp: how many bytes of the operands match. */
#include <stdbool.h>

#include "base/numbers.h"
#include "config.h"
#include "llvm_mode/runtime/probes.h"
#include "llvm_mode/runtime/sequences.h"
#include "protocol/instrumentation.h"

/* The most starting places tried for one call such as strstr, which may run over a whole input. */
#define COMPARE_MAX_SEARCH_BYTES 256u

/* Inlined, each probe is a leaf with few registers to save and no tests of the operand kind. */
#define INLINE static inline __attribute__((always_inline))

#define COUNTS_4(n)  (n), (n) + 1, (n) + 1, (n) + 2
#define COUNTS_16(n) COUNTS_4(n), COUNTS_4((n) + 1), COUNTS_4((n) + 1), COUNTS_4((n) + 2)
#define COUNTS_64(n) COUNTS_16(n), COUNTS_16((n) + 1), COUNTS_16((n) + 1), COUNTS_16((n) + 2)

const uint8_t __mobfuzz_bit_counts[256] = { COUNTS_64(0), COUNTS_64(1), COUNTS_64(1),
                                            COUNTS_64(2) };

enum operand_kind { MEMORY, TEXT, TEXT_IN_ANY_CASE };

INLINE bool same_byte(uint8_t a, uint8_t b, enum operand_kind kind)
{
    const uint8_t case_bit = 'a' - 'A';
    if (kind == TEXT_IN_ANY_CASE && (a | case_bit) >= 'a' && (a | case_bit) <= 'z')
        return (a | case_bit) == (b | case_bit);
    return a == b;
}

/* Stops at the first difference, at the end of a text, or after size bytes. */
INLINE size_t common_prefix(const uint8_t *a, const uint8_t *b, size_t size, enum operand_kind kind)
{
    size_t length = 0;
    while (length < size && length < COMPARE_MAX_BYTES && same_byte(a[length], b[length], kind) &&
           (kind == MEMORY || a[length] != '\0'))
        length++;
    return length;
}

/* Empty operands are equal without telling anything about the input. */
INLINE void record(uint8_t *site, size_t length, bool is_complete)
{
    if (length == 0)
        return;
    if (length > (*site & SITE_BYTES_MASK))
        *site = (uint8_t)((*site & SITE_COMPLETE) | length);
    if (is_complete)
        *site |= SITE_COMPLETE;
}

INLINE void compare(const void *left, const void *right, size_t size, enum operand_kind kind,
                    uint8_t *site)
{
    const uint8_t *a = left;
    const uint8_t *b = right;
    size_t length = common_prefix(a, b, size, kind);
    record(site, length, length == size || (kind != MEMORY && !a[length] && !b[length]));
}

INLINE void search_text(const char *haystack, const char *needle, enum operand_kind kind,
                        uint8_t *site)
{
    for (size_t start = 0; start < COMPARE_MAX_SEARCH_BYTES && *needle && haystack[start];
         start++) {
        size_t length = common_prefix((const uint8_t *)needle, (const uint8_t *)haystack + start,
                                      SIZE_MAX, kind);
        record(site, length, !needle[length]);
        /* The real call may stop here too, so what follows may not be readable. */
        if (!needle[length] || length == COMPARE_MAX_BYTES)
            return;
    }
}

PROBE void __mobfuzz_memcmp(const void *a, const void *b, size_t size, uint8_t *site)
{
    compare(a, b, size, MEMORY, site);
}

PROBE void __mobfuzz_strcmp(const char *a, const char *b, uint8_t *site)
{
    compare(a, b, SIZE_MAX, TEXT, site);
}

PROBE void __mobfuzz_strncmp(const char *a, const char *b, size_t size, uint8_t *site)
{
    compare(a, b, size, TEXT, site);
}

PROBE void __mobfuzz_strcasecmp(const char *a, const char *b, uint8_t *site)
{
    compare(a, b, SIZE_MAX, TEXT_IN_ANY_CASE, site);
}

PROBE void __mobfuzz_strncasecmp(const char *a, const char *b, size_t size, uint8_t *site)
{
    compare(a, b, size, TEXT_IN_ANY_CASE, site);
}

PROBE void __mobfuzz_strstr(const char *haystack, const char *needle, uint8_t *site)
{
    search_text(haystack, needle, TEXT, site);
}

PROBE void __mobfuzz_strcasestr(const char *haystack, const char *needle, uint8_t *site)
{
    search_text(haystack, needle, TEXT_IN_ANY_CASE, site);
}

PROBE void __mobfuzz_memmem(const void *haystack, size_t haystack_size, const void *needle,
                            size_t needle_size, uint8_t *site)
{
    if (needle_size > haystack_size)
        return;
    size_t last_start = haystack_size - needle_size;
    for (size_t start = 0; start <= last_start && start < COMPARE_MAX_SEARCH_BYTES; start++) {
        size_t length =
            common_prefix(needle, (const uint8_t *)haystack + start, needle_size, MEMORY);
        record(site, length, length == needle_size);
        if (length == needle_size || length == COMPARE_MAX_BYTES)
            return;
    }
}

PROBE void __mobfuzz_compare_sequences(uint32_t shapes, const void *left, uint64_t left_extent,
                                       const void *right, uint64_t right_extent, uint8_t *site)
{
    struct sequence a = sequence_read(left_shape(shapes), left, left_extent);
    struct sequence b = sequence_read(right_shape(shapes), right, right_extent);
    size_t length = common_prefix(a.bytes, b.bytes, MIN(a.size, b.size), MEMORY);
    record(site, length, length == a.size && length == b.size);
}

PROBE void __mobfuzz_search_sequence(uint32_t shapes, const void *left, uint64_t left_extent,
                                     const void *right, uint64_t right_extent, uint8_t *site)
{
    struct sequence haystack = sequence_read(left_shape(shapes), left, left_extent);
    struct sequence needle = sequence_read(right_shape(shapes), right, right_extent);
    __mobfuzz_memmem(haystack.bytes, haystack.size, needle.bytes, needle.size, site);
}
