#include "tools/reduce/shrink.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* The minimiser guesses one edit further ahead for this many right guesses in a row. A wrong
 * guess wastes the rest of its batch, so at most about one run in five is wasted. */
#define SHRINK_STREAK_PER_GUESS 4u

/* AFL's coarseness for the first fill and deletion passes: blocks of 1/128 and 1/16 of the
 * input. Filling starts no finer than 4 bytes, since single bytes get a pass of their own. */
#define SHRINK_FILL_BLOCKS    128u
#define SHRINK_FILL_MIN_BYTES 4u
#define SHRINK_DELETE_BLOCKS  16u

#define PLAIN_BYTE '0'

struct draft {
    uint8_t *bytes;
    size_t size;
    struct byte_span separator;
};

/* A pass walks a cursor over the input. Where it goes next can depend on the verdict. */
struct next_cursor {
    size_t if_kept;
    size_t if_dropped;
};

/* Makes the first edit worth trying from the cursor on. False at the end of the pass. */
typedef bool edit_function(struct draft *draft, size_t block, size_t cursor,
                           struct next_cursor *next);

static bool is_plain(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != PLAIN_BYTE)
            return false;
    return true;
}

static bool fill_block(struct draft *draft, size_t block, size_t cursor, struct next_cursor *next)
{
    for (; cursor < draft->size; cursor += block) {
        size_t length = MIN(block, draft->size - cursor);
        if (!is_plain(draft->bytes + cursor, length)) {
            memset(draft->bytes + cursor, PLAIN_BYTE, length);
            *next = (struct next_cursor){ cursor + block, cursor + block };
            return true;
        }
    }
    return false;
}

static bool delete_block(struct draft *draft, size_t block, size_t cursor, struct next_cursor *next)
{
    for (; cursor < draft->size; cursor += block) {
        uint8_t *start = draft->bytes + cursor;
        size_t length = MIN(block, draft->size - cursor);

        /* The block before had to stay, and deleting its twin would give the same input. */
        bool is_twin = cursor > 0 && length == block && memcmp(start - block, start, block) == 0;
        if (is_twin || length == draft->size)
            continue;
        memmove(start, start + length, draft->size - cursor - length);
        draft->size -= length;
        *next = (struct next_cursor){ .if_kept = cursor, .if_dropped = cursor + block };
        return true;
    }
    return false;
}

/* The cursor is at a message. The last, which may be empty, takes the separator before it along. */
static bool delete_message(struct draft *draft, size_t block, size_t cursor,
                           struct next_cursor *next)
{
    (void)block;
    if (draft->separator.size == 0 || cursor > draft->size)
        return false;
    struct byte_span rest = { draft->bytes + cursor, draft->size - cursor };
    size_t end = cursor + (rest.size > 0 ? message_take(&rest, draft->separator).size : 0);
    if (end < draft->size) {
        memmove(draft->bytes + cursor, rest.bytes, rest.size);
        *next = (struct next_cursor){ .if_kept = cursor, .if_dropped = draft->size - rest.size };
        draft->size = cursor + rest.size;
    } else {
        *next = (struct next_cursor){ SIZE_MAX, SIZE_MAX };
        draft->size = cursor - MIN(cursor, draft->separator.size);
    }
    return draft->size > 0;
}

/* The cursor is a byte value. This simplifies bytes that have to equal each other. */
static bool replace_value(struct draft *draft, size_t block, size_t cursor,
                          struct next_cursor *next)
{
    (void)block;
    for (; cursor <= UINT8_MAX; cursor++) {
        if (cursor == PLAIN_BYTE || !memchr(draft->bytes, (int)cursor, draft->size))
            continue;
        for (size_t i = 0; i < draft->size; i++)
            if (draft->bytes[i] == cursor)
                draft->bytes[i] = PLAIN_BYTE;
        *next = (struct next_cursor){ cursor + 1, cursor + 1 };
        return true;
    }
    return false;
}

struct search {
    struct shrink *shrink;
    struct draft draft;
    struct batch candidates;
    struct next_cursor next[BATCH_RUNS];
    bool guess_kept;
    size_t streak; /* right guesses in a row */
    bool has_changed;
};

/* Each candidate is what would be tried next if all before it fare as guessed. */
static void guess_ahead(struct search *search, edit_function *edit, size_t block, size_t cursor)
{
    struct batch *batch = &search->candidates;
    struct draft *draft = &search->draft;
    size_t wanted = 1 + search->streak / SHRINK_STREAK_PER_GUESS;

    batch_clear(batch);
    while (batch->count < wanted && !batch_is_full(batch)) {
        if (batch->count == 0 || !search->guess_kept) {
            draft->size = search->shrink->size;
            memcpy(draft->bytes, search->shrink->bytes, draft->size);
        }
        struct next_cursor *next = &search->next[batch->count];
        if (!edit(draft, block, cursor, next))
            break;
        batch_add(batch, draft->bytes, draft->size, 0);
        cursor = search->guess_kept ? next->if_kept : next->if_dropped;
    }
}

/* Follows the verdicts up to the first wrong guess, and returns the cursor after it. */
static size_t follow_verdicts(struct search *search, const bool *same)
{
    size_t cursor = 0;
    for (size_t i = 0; i < search->candidates.count; i++) {
        if (same[i]) {
            const struct run *run = &search->candidates.runs[i];
            memcpy(search->shrink->bytes, run->input, run->size);
            search->shrink->size = run->size;
            search->has_changed = true;
        }
        cursor = same[i] ? search->next[i].if_kept : search->next[i].if_dropped;
        if (same[i] != search->guess_kept) {
            search->guess_kept = same[i];
            search->streak = 0;
            break;
        }
        search->streak++;
    }
    return cursor;
}

static bool run_pass(struct search *search, const char *activity, edit_function *edit, size_t block)
{
    struct shrink *shrink = search->shrink;
    shrink->activity = activity;
    search->streak = 0;
    for (size_t cursor = 0;;) {
        guess_ahead(search, edit, block, cursor);
        if (search->candidates.count == 0)
            return true;
        bool same[BATCH_RUNS];
        if (!shrink->oracle(shrink->context, &search->candidates, same))
            return false;
        shrink->candidates_judged += search->candidates.count;
        cursor = follow_verdicts(search, same);
    }
}

static size_t power_of_two_from(size_t number)
{
    size_t power = 1;
    while (power < number)
        power *= 2;
    return power;
}

static bool run_cycle(struct search *search)
{
    size_t largest = power_of_two_from(search->shrink->size / SHRINK_DELETE_BLOCKS);
    for (size_t block = largest; block > 0; block /= 2)
        if (!run_pass(search, "deleting blocks", delete_block, block))
            return false;
    return run_pass(search, "deleting messages", delete_message, 1) &&
           run_pass(search, "replacing values", replace_value, 1) &&
           run_pass(search, "replacing bytes", fill_block, 1);
}

bool shrink_input(struct shrink *shrink)
{
    struct search search = {
        .shrink = shrink, .draft = { memory_alloc(shrink->size, 1), .separator = shrink->separator }
    };
    size_t block = power_of_two_from(shrink->size / SHRINK_FILL_BLOCKS);
    bool going = run_pass(&search, "deleting messages", delete_message, 1) &&
                 (shrink->is_hurried || run_pass(&search, "filling blocks", fill_block,
                                                 MAX(block, SHRINK_FILL_MIN_BYTES)));
    do {
        search.has_changed = false;
        going = going && run_cycle(&search);
    } while (going && search.has_changed);

    batch_free(&search.candidates);
    free(search.draft.bytes);
    return going;
}
