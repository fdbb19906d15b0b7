/* Decodes a picture with libpng. Checksums are ignored, or no mutant would get past them. */
#include "harness.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

/* A chunk's length field alone can ask for gigabytes, which libpng then clears. */
#define MAX_ALLOCATION_BYTES (1 << 20)

struct unread {
    const uint8_t *data;
    size_t size;
};

static void read_bytes(png_structp png, png_bytep destination, size_t count)
{
    struct unread *unread = png_get_io_ptr(png);
    if (count > unread->size)
        png_error(png, "truncated");
    memcpy(destination, unread->data, count);
    unread->data += count;
    unread->size -= count;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    (void)png;
    return size > MAX_ALLOCATION_BYTES ? NULL : malloc(size);
}

static void on_error(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct unread unread = { data, size };
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning,
                                               NULL, allocate, NULL);
    png_infop info = png_create_info_struct(png);
    if (info && setjmp(png_jmpbuf(png)) == 0) {
        png_set_read_fn(png, &unread, read_bytes);
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
        png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
        png_set_user_limits(png, HARNESS_MAX_IMAGE_SIDE, HARNESS_MAX_IMAGE_SIDE);
        png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SCALE_16, NULL);
    }
    png_destroy_read_struct(&png, &info, NULL);
    return 0;
}
