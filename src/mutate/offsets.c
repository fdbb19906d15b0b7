#include "mutate/offsets.h"

#include "mutate/integers.h"

/* Some formats align their fields to two bytes only. */
enum { FIELD_BYTES = 4, FIELD_STEP = 2 };

struct fields {
    struct input *input;
    bool big_endian;
};

/* 0 beyond the end. */
static size_t field_at(struct fields fields, size_t place)
{
    if (place + FIELD_BYTES > fields.input->size)
        return 0;
    return integer_read(fields.input->bytes + place, FIELD_BYTES, fields.big_endian);
}

/* The place of the field that must grow on account of the offset here, or SIZE_MAX. */
static size_t field_to_raise(struct fields fields, size_t place, size_t at)
{
    size_t offset = field_at(fields, place);
    if (offset == 0 || offset > fields.input->size)
        return SIZE_MAX;
    if (offset > at)
        return place;

    /* Between two 64-bit fields lies the upper half of one, which is 0. */
    size_t next = place + FIELD_BYTES;
    if (field_at(fields, next) == 0)
        next += FIELD_BYTES;
    size_t end = offset + field_at(fields, next);
    return end > at && end <= fields.input->size ? next : SIZE_MAX;
}

bool offsets_make_room(struct input *input, size_t at, size_t added, bool big_endian)
{
    const struct fields fields = { input, big_endian };
    bool found = false;
    for (size_t place = 0; place + FIELD_BYTES <= input->size; place += FIELD_STEP) {
        size_t raised = field_to_raise(fields, place, at);
        if (raised == SIZE_MAX)
            continue;
        integer_write(input->bytes + raised, FIELD_BYTES, big_endian,
                      field_at(fields, raised) + added);
        found = true;
        place = raised + FIELD_BYTES - FIELD_STEP;
    }
    return found;
}
