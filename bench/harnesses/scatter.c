/* A cheap target in which random inputs have traces that all differ, to fill a queue of any size.
 * Each pair of bytes picks one of 1,024 branches. */
#include "harness.h"

#define PAIRS 8

static uint8_t visits[1024];

#define CASE_1(n)                                                                                  \
    case (n):                                                                                      \
        visits[n]++;                                                                               \
        break;
#define CASE_4(n)   CASE_1(4 * (n)) CASE_1(4 * (n) + 1) CASE_1(4 * (n) + 2) CASE_1(4 * (n) + 3)
#define CASE_16(n)  CASE_4(4 * (n)) CASE_4(4 * (n) + 1) CASE_4(4 * (n) + 2) CASE_4(4 * (n) + 3)
#define CASE_64(n)  CASE_16(4 * (n)) CASE_16(4 * (n) + 1) CASE_16(4 * (n) + 2) CASE_16(4 * (n) + 3)
#define CASE_256(n) CASE_64(4 * (n)) CASE_64(4 * (n) + 1) CASE_64(4 * (n) + 2) CASE_64(4 * (n) + 3)

/* Unoptimised, or the compiler would merge the branches.
 * NOLINTNEXTLINE(readability-function-size) */
__attribute__((optnone)) int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t pair = 0; pair < PAIRS && 2 * pair + 1 < size; pair++) {
        switch ((data[2 * pair] << 8 | data[2 * pair + 1]) % 1024) {
            CASE_256(0)
            CASE_256(1)
            CASE_256(2)
            CASE_256(3)
        }
    }
    return 0;
}
