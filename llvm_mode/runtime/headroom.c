/* Nothing here calls libc, which a sanitizer may have intercepted.
 *
 * The known objects are sorted by address. A hash table would lose some to collisions, and which
 * ones would depend on addresses that are random. They are kept in the channel, where every copy of
 * the runtime finds them and LeakSanitizer does not. Threads share them without a lock, which a
 * signal handler could not take: a race can spoil a score, but every index is bounded. */
#include "llvm_mode/runtime/headroom.h"

#include "protocol/channel.h"

#define INLINE static inline __attribute__((always_inline))

/* Volatile, or moving the entries could become a call of memmove. */
struct objects {
    volatile struct known_object *at;
    uint32_t count;
};

/* Only the channel's gauges ever ask for headroom. */
INLINE struct objects objects_beside(struct gauges *gauges)
{
    struct live *live = (struct live *)((char *)gauges - offsetof(struct live, gauges));
    uint32_t count = *(volatile uint32_t *)&gauges->object_count;
    return (struct objects){ live->objects, count <= KNOWN_OBJECTS_MAX ? count : 0 };
}

/* The place of the first object that ends after the address; count if none does. */
INLINE uint32_t place_of(struct objects objects, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = objects.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        bool is_before = objects.at[middle].start + objects.at[middle].size <= address;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

/* Its size is 0 if there is none. */
INLINE struct known_object object_holding(struct gauges *gauges, uint64_t address)
{
    struct objects objects = objects_beside(gauges);
    uint32_t place = place_of(objects, address);
    if (place == objects.count || objects.at[place].start > address)
        return (struct known_object){ 0 };
    return (struct known_object){ objects.at[place].start, objects.at[place].size };
}

INLINE void copy_object(struct objects objects, uint32_t from, uint32_t to)
{
    objects.at[to].start = objects.at[from].start;
    objects.at[to].size = objects.at[from].size;
}

/* Moves the objects from one place onward so that they begin at another, and returns the count. */
INLINE uint32_t move_tail(struct objects objects, uint32_t from, uint32_t to)
{
    uint32_t moved = objects.count - from;
    for (uint32_t i = 0; to < from && i < moved; i++)
        copy_object(objects, from + i, to + i);
    for (uint32_t i = moved; to > from && i > 0; i--)
        copy_object(objects, from + i - 1, to + i - 1);
    return to + moved;
}

PROBE void __mobfuzz_know_object(struct gauges *gauges, uint64_t start, uint64_t size)
{
    if (!start || !size)
        return;
    struct objects objects = objects_beside(gauges);
    uint32_t place = place_of(objects, start);
    uint32_t next = place;
    while (next < objects.count && objects.at[next].start < start + size)
        next++;
    if (next == place && objects.count == KNOWN_OBJECTS_MAX)
        return;
    gauges->object_count = move_tail(objects, next, place + 1);
    objects.at[place].start = start;
    objects.at[place].size = size;
}

PROBE void __mobfuzz_forget_object(struct gauges *gauges, uint64_t start)
{
    struct objects objects = objects_beside(gauges);
    uint32_t place = place_of(objects, start);
    if (place < objects.count && objects.at[place].start == start)
        gauges->object_count = move_tail(objects, place + 1, place);
}

/* The flag goes first, as the run may be killed between the two. */
INLINE void raise_site(struct gauges *gauges, volatile uint8_t *site, uint8_t score)
{
    if (score <= *site)
        return;
    *(volatile uint32_t *)&gauges->has_headroom = true;
    *site = score;
}

INLINE uint8_t access_score(uint64_t size, uint64_t offset, uint64_t length, uint64_t stride)
{
    if (offset > size || length > size - offset || size - offset - length < stride)
        return HEADROOM_TOP;
    return fill_score(offset + length, size);
}

PROBE void __mobfuzz_near_index(struct gauges *gauges, uint8_t *site, uint64_t index,
                                uint64_t count)
{
    raise_site(gauges, site, access_score(count, index, 1, 1));
}

PROBE void __mobfuzz_near_end(struct gauges *gauges, uint8_t *site, uint64_t size, uint64_t offset,
                              uint64_t length, uint64_t stride)
{
    raise_site(gauges, site, access_score(size, offset, length, stride));
}

PROBE void __mobfuzz_near_known_end(struct gauges *gauges, uint8_t *site, uint64_t base,
                                    uint64_t offset, uint64_t length, uint64_t stride)
{
    if (*site == HEADROOM_TOP)
        return;
    struct known_object object = object_holding(gauges, base);
    if (object.size)
        raise_site(gauges, site,
                   access_score(object.size, base - object.start + offset, length, stride));
}

PROBE void __mobfuzz_near_text_end(struct gauges *gauges, uint8_t *site, uint64_t base,
                                   uint64_t offset, uint64_t size)
{
    struct known_object object =
        size ? (struct known_object){ base, size } : object_holding(gauges, base);
    if (!object.size)
        return;
    const volatile char *bytes = (const char *)(uintptr_t)object.start;
    uint64_t end = base - object.start + offset;
    while (end < object.size && bytes[end])
        end++;
    raise_site(gauges, site, access_score(object.size, end, 1, 1));
}

INLINE uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

PROBE void __mobfuzz_near_zero(struct gauges *gauges, uint8_t *site, int64_t divisor)
{
    raise_site(gauges, site, divisor_score(magnitude_of(divisor)));
}

/* The complement of the least value is the greatest. */
INLINE uint8_t result_score(bool has_overflowed, int64_t result, uint64_t max)
{
    return has_overflowed ? HEADROOM_TOP
                          : fill_score((uint64_t)(result < 0 ? ~result : result), max);
}

PROBE void __mobfuzz_near_sum(struct gauges *gauges, uint8_t *site, int64_t left, int64_t right,
                              uint64_t max)
{
    int64_t result;
    bool has_overflowed = __builtin_add_overflow(left, right, &result);
    raise_site(gauges, site, result_score(has_overflowed, result, max));
}

PROBE void __mobfuzz_near_difference(struct gauges *gauges, uint8_t *site, int64_t left,
                                     int64_t right, uint64_t max)
{
    int64_t result;
    bool has_overflowed = __builtin_sub_overflow(left, right, &result);
    raise_site(gauges, site, result_score(has_overflowed, result, max));
}

PROBE void __mobfuzz_near_product(struct gauges *gauges, uint8_t *site, int64_t left, int64_t right,
                                  uint64_t max)
{
    int64_t result;
    bool has_overflowed = __builtin_mul_overflow(left, right, &result);
    raise_site(gauges, site, result_score(has_overflowed, result, max));
}

PROBE void __mobfuzz_near_huge(struct gauges *gauges, uint8_t *site, uint64_t bytes)
{
    raise_site(gauges, site, allocation_score(bytes));
}
