/* Writes the operand log. Nothing here calls libc, which a sanitizer may have intercepted. Threads
 * may miscount a site's turns, but each entry has one writer. */
#include "llvm_mode/runtime/operands.h"

#include "config.h"
#include "llvm_mode/runtime/sequences.h"
#include "protocol/channel.h"

/* A site logs its first turns only, so that a loop cannot fill the log. */
#define LOG_TURNS_PER_SITE 16u

/* A switch logs a comparison for each case, and stops at the turn that takes it past this many. */
#define LOG_CASES_PER_SITE 128u

/* The most keys logged for one look-up, and how many cases of a switch such a turn counts as. */
#define LOG_KEYS_PER_TURN 256u
#define LOOK_UP_AS_CASES  32u

/* Only the channel's gauges ever ask for operands. */
static struct operand_log *log_beside(struct gauges *gauges)
{
    return &((struct live *)((char *)gauges - offsetof(struct live, gauges)))->operands;
}

/* Counts a turn at the site. Returns false once the site has had its share of the log. */
static bool take_turn(struct operand_log *log, uint32_t tag, uint64_t entries, uint8_t *turn)
{
    uint8_t *turns = &log->turns[tag_site(tag) % LOG_SITE_SLOTS];
    *turn = *turns;
    if (*turn >= LOG_TURNS_PER_SITE || *turn * entries >= LOG_CASES_PER_SITE)
        return false;
    *turns = *turn + 1;
    return true;
}

/* NULL if the log is full. */
static struct operand_pair *add_entry(struct operand_log *log, uint32_t tag, uint8_t turn)
{
    uint32_t index = atomic_fetch_add_explicit(&log->count, 1, memory_order_relaxed);
    if (index >= LOG_MAX_COMPARISONS)
        return NULL;
    struct operand_pair *entry = &log->entries[index];
    entry->site = tag_site(tag);
    entry->turn = turn;
    entry->kind = tag_kind(tag);
    return entry;
}

static void set_integer(struct operand *operand, uint64_t value, uint8_t width)
{
    operand->size = width;
    for (unsigned i = 0; i < sizeof value; i++)
        operand->bytes[i] = (uint8_t)(value >> 8 * i);
}

/* Volatile, or the loop could become a call of memcpy. */
static void set_bytes(struct operand *operand, const volatile uint8_t *bytes, size_t limit,
                      bool is_text)
{
    uint8_t size = 0;
    for (; size < limit && size < OPERAND_MAX_BYTES && (!is_text || bytes[size]); size++)
        operand->bytes[size] = bytes[size];
    operand->size = size;
}

PROBE void __mobfuzz_log_cases(struct gauges *gauges, uint32_t tag, uint64_t value,
                               const uint64_t *cases, uint64_t count)
{
    struct operand_log *log = log_beside(gauges);
    uint8_t turn = 0;
    if (!take_turn(log, tag, count, &turn))
        return;
    for (uint64_t i = 0; i < count; i++) {
        struct operand_pair *entry = add_entry(log, tag, turn);
        if (!entry)
            return;
        set_integer(&entry->left, value, tag_width(tag));
        set_integer(&entry->right, cases[i], tag_width(tag));
    }
}

PROBE void __mobfuzz_log_integers(struct gauges *gauges, uint32_t tag, uint64_t left,
                                  uint64_t right)
{
    __mobfuzz_log_cases(gauges, tag, left, &right, 1);
}

PROBE void __mobfuzz_log_bytes(struct gauges *gauges, uint32_t tag, const void *left,
                               size_t left_limit, const void *right, size_t right_limit)
{
    struct operand_log *log = log_beside(gauges);
    uint8_t turn = 0;
    if (!left || !right || !take_turn(log, tag, 1, &turn))
        return;
    struct operand_pair *entry = add_entry(log, tag, turn);
    if (!entry)
        return;
    set_bytes(&entry->left, left, left_limit, tag_kind(tag) == COMPARISON_TEXT);
    set_bytes(&entry->right, right, right_limit, tag_kind(tag) == COMPARISON_TEXT);
}

static void add_sequences(struct operand_log *log, uint32_t tag, uint8_t turn, struct sequence left,
                          struct sequence right)
{
    struct operand_pair *entry = add_entry(log, tag, turn);
    if (!entry)
        return;
    set_bytes(&entry->left, left.bytes, left.size, false);
    set_bytes(&entry->right, right.bytes, right.size, false);
}

/* Not inlined, so that only a look-up needs the room on the program's stack. */
__attribute__((noinline)) static void add_keys(struct operand_log *log, uint32_t tag, uint8_t turn,
                                               uint32_t shapes, const void *container,
                                               struct sequence sought)
{
    const void *keys[LOG_KEYS_PER_TURN];
    size_t count = container_keys(container_shape(shapes), container, keys, LOG_KEYS_PER_TURN);
    for (size_t i = 0; i < count; i++)
        add_sequences(log, tag, turn, sought, sequence_read(left_shape(shapes), keys[i], 0));
}

PROBE void __mobfuzz_log_sequences(struct gauges *gauges, uint32_t tag, uint32_t shapes,
                                   const void *left, uint64_t left_extent, const void *right,
                                   uint64_t right_extent)
{
    struct operand_log *log = log_beside(gauges);
    bool is_look_up = container_shape(shapes) != CONTAINER_NONE;
    uint8_t turn = 0;
    if (!take_turn(log, tag, is_look_up ? LOOK_UP_AS_CASES : 1, &turn))
        return;
    struct sequence second = sequence_read(right_shape(shapes), right, right_extent);
    if (is_look_up)
        add_keys(log, tag, turn, shapes, left, second);
    else
        add_sequences(log, tag, turn, sequence_read(left_shape(shapes), left, left_extent), second);
}
