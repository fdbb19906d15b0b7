#include "mutate/floats.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void float_write(uint8_t *bytes, size_t width, bool big_endian, double value)
{
    union float_bits number = { .wide = value };
    if (width == sizeof(float))
        number.narrow = (float)value;
    integer_write(bytes, width, big_endian, number.bits);
}

double float_next(double value, double towards, size_t width)
{
    return width == sizeof(float) ? nextafterf((float)value, (float)towards)
                                  : nextafter(value, towards);
}

static bool is_part_of_number(uint8_t byte, bool is_first)
{
    return isdigit(byte) || byte == '-' || byte == '.' ||
           (!is_first && (byte == 'e' || byte == 'E' || byte == '+'));
}

size_t float_parse(const uint8_t *text, size_t size, double *value)
{
    char copy[FLOAT_TEXT_BYTES + 1];
    size_t length = 0;
    for (;
         length < size && length < FLOAT_TEXT_BYTES && is_part_of_number(text[length], length == 0);
         length++)
        copy[length] = (char)text[length];
    if (length == 0)
        return 0;
    copy[length] = '\0';
    char *end = NULL;
    *value = strtod(copy, &end);
    return (size_t)(end - copy);
}

size_t float_print(char text[FLOAT_TEXT_BYTES], double value, size_t width)
{
    /* Fewer digits than these would only bring an exponent, which not every parser reads. */
    int digits = width == sizeof(float) ? FLT_DIG : DBL_DIG;
    for (;; digits++) {
        int size = snprintf(text, FLOAT_TEXT_BYTES, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || float_rounded(strtod(text, NULL), width) == value)
            return (size_t)size;
    }
}
