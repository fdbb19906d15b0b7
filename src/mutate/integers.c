#include "mutate/integers.h"

#include "base/memory.h"

#define BYTE_VALUES  13
#define SHORT_VALUES 25
#define INT_VALUES   38

/* The limits of each type and their neighbours, common buffer sizes, and counts whose product with
 * an element's size wraps around. */
/* clang-format off */
const int64_t boundary_values[] = {
    0, 1, -1, 2, -2, 4, 8, 16, 32, 64, 100, INT8_MAX, INT8_MIN,

    INT8_MAX + 1, INT8_MIN - 1, UINT8_MAX, UINT8_MAX + 1, UINT8_MAX + 2, 512, 1000, 1024, 4096,
    0x4000, INT16_MAX, INT16_MIN,

    INT16_MAX + 1, INT16_MIN - 1, UINT16_MAX, UINT16_MAX + 1, 1000000, 0xffffff, 0x1000000,
    0x10000000, 0x20000000, 0x40000000, -16, INT32_MAX, INT32_MIN,

    INT32_MAX + INT64_C(1), INT32_MIN - INT64_C(1), UINT32_MAX, UINT32_MAX + INT64_C(1),
    INT64_C(1) << 61, INT64_C(1) << 62, INT64_MAX, INT64_MIN,
};
/* clang-format on */

size_t boundary_count(size_t width)
{
    switch (width) {
    case 1:
        return BYTE_VALUES;
    case 2:
        return SHORT_VALUES;
    case 4:
        return INT_VALUES;
    default:
        return COUNT_OF(boundary_values);
    }
}
