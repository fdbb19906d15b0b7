/* Floating-point numbers inside inputs, as bytes and as decimal text. A width is that of a float or
 * of a double, and a value of either is held in a double. */
#ifndef MOBFUZZ_MUTATE_FLOATS_H
#define MOBFUZZ_MUTATE_FLOATS_H

#include "mutate/integers.h"

/* Room for any number that float_print writes, and the most that float_parse reads. */
#define FLOAT_TEXT_BYTES 32u

static inline bool is_float_width(size_t width)
{
    return width == sizeof(float) || width == sizeof(double);
}

union float_bits {
    uint64_t bits; /* the host is little-endian */
    float narrow;
    double wide;
};

static inline double float_read(const uint8_t *bytes, size_t width, bool big_endian)
{
    if (width == sizeof(float))
        return (union float_bits){ integer_read(bytes, sizeof(float), big_endian) }.narrow;
    return (union float_bits){ integer_read(bytes, sizeof(double), big_endian) }.wide;
}

static inline double float_rounded(double value, size_t width)
{
    return width == sizeof(float) ? (float)value : value;
}

/* Unlike ==, it tells the zeros apart and finds a NaN. */
static inline bool float_is_same(double a, double b)
{
    return (union float_bits){ .wide = a }.bits == (union float_bits){ .wide = b }.bits;
}

void float_write(uint8_t *bytes, size_t width, bool big_endian, double value);

/* The nearest other number of this width in that direction. */
double float_next(double value, double towards, size_t width);

/* Returns the size of the decimal number that the text begins with, or 0. It needs no NUL. */
size_t float_parse(const uint8_t *text, size_t size, double *value);

/* Writes no more digits than it takes to read the same number back. Returns the size. */
size_t float_print(char text[FLOAT_TEXT_BYTES], double value, size_t width);

#endif
