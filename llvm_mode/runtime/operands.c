/* Writes the operand log. Nothing here calls libc, which a sanitizer may have intercepted. Threads
 * may miscount a site's turns, but each entry has one writer. */
#include "llvm_mode/runtime/operands.h"

#include "config.h"
#include "protocol/channel.h"

/* A site logs its first turns only, so that a loop cannot fill the log. */
#define LOG_TURNS_PER_SITE 16u

/* A switch logs a comparison for each case, and stops at the turn that takes it past this many. */
#define LOG_CASES_PER_SITE 128u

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
