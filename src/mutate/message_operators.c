/* Operators on whole messages, and the way in which all the others are kept within one. */
#include "mutate/operators.h"

/* Offsets: where a message starts and ends, and where the next starts. */
struct message {
    size_t start;
    size_t end;
    size_t next;
};

/* A separator belongs to the message before it. */
static struct message message_at(const uint8_t *bytes, size_t size, size_t at,
                                 const struct mutator *mutator)
{
    struct message message = { 0 };
    for (struct byte_span rest = { bytes, size }; rest.size > 0 && message.next <= at;) {
        message.start = message.next;
        message.end = message.start + message_take(&rest, mutator->separator).size;
        message.next = size - rest.size;
    }
    return message;
}

static struct message own_message(const struct input *input, size_t at,
                                  const struct mutator *mutator)
{
    return message_at(input->bytes, input->size, at, mutator);
}

/* One of the splice source's, or a token, which may be a command or an option. Empty if none. */
static struct byte_span draw_foreign_message(const struct mutator *mutator)
{
    struct rng *rng = mutator->rng;
    if (mutator->source_size == 0 || rng_below(rng, 3) == 0) {
        const struct token *token = dictionary_draw(mutator->dictionary, rng);
        return token ? (struct byte_span){ token->bytes, token->size } : (struct byte_span){ 0 };
    }
    struct message message = message_at(mutator->source, mutator->source_size,
                                        rng_below(rng, mutator->source_size), mutator);
    return (struct byte_span){ mutator->source + message.start, message.end - message.start };
}

/* The bytes lie outside the input, or before the position. */
static void insert(struct input *input, size_t at, struct byte_span bytes)
{
    memcpy(resize_block(input, at, 0, bytes.size), bytes.bytes, bytes.size);
}

static bool insert_after(struct input *input, struct message message, struct byte_span bytes,
                         const struct mutator *mutator)
{
    if (bytes.size == 0 || bytes.size + mutator->separator.size > room_to_grow(input, mutator))
        return false;
    insert(input, message.end, bytes);
    insert(input, message.end, mutator->separator);
    return true;
}

bool insert_message(struct input *input, size_t at, const struct mutator *mutator)
{
    struct message neighbour = own_message(input, at, mutator);
    struct byte_span bytes = draw_foreign_message(mutator);
    if (rng_below(mutator->rng, 2))
        return insert_after(input, neighbour, bytes, mutator);
    if (bytes.size == 0 || bytes.size + mutator->separator.size > room_to_grow(input, mutator))
        return false;
    insert(input, neighbour.start, mutator->separator);
    insert(input, neighbour.start, bytes);
    return true;
}

bool repeat_message(struct input *input, size_t at, const struct mutator *mutator)
{
    struct message original = own_message(input, at, mutator);
    size_t later = original.start + rng_below(mutator->rng, input->size - original.start + 1);
    struct byte_span bytes = { input->bytes + original.start, original.end - original.start };
    return insert_after(input, own_message(input, later, mutator), bytes, mutator);
}

bool replace_message(struct input *input, size_t at, const struct mutator *mutator)
{
    struct message old = own_message(input, at, mutator);
    struct byte_span bytes = draw_foreign_message(mutator);
    size_t old_size = old.end - old.start;
    if (bytes.size == 0 || bytes.size > old_size + room_to_grow(input, mutator) ||
        old_size > bytes.size + room_to_shrink(input, mutator))
        return false;
    memcpy(resize_block(input, old.start, old_size, bytes.size), bytes.bytes, bytes.size);
    return true;
}

bool delete_message(struct input *input, size_t at, const struct mutator *mutator)
{
    struct message message = own_message(input, at, mutator);
    size_t size = message.next - message.start;
    if (size == 0 || size > room_to_shrink(input, mutator))
        return false;
    resize_block(input, message.start, size, 0);
    return true;
}

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
}

bool swap_messages(struct input *input, size_t at, const struct mutator *mutator)
{
    struct message first = own_message(input, at, mutator);
    if (first.next == input->size)
        return false;
    struct message second = own_message(input, first.next, mutator);
    reverse(input->bytes + first.start, first.end - first.start);
    reverse(input->bytes + first.end, first.next - first.end);
    reverse(input->bytes + second.start, second.end - second.start);
    reverse(input->bytes + first.start, second.end - first.start);
    return true;
}

/* A server then gets its request in two reads, or an option its value apart. */
bool split_message(struct input *input, size_t at, const struct mutator *mutator)
{
    struct message message = own_message(input, at, mutator);
    if (at <= message.start || at >= message.end ||
        mutator->separator.size > room_to_grow(input, mutator))
        return false;
    insert(input, at, mutator->separator);
    return true;
}

/* What follows the message waits at the far end of the buffer, so that the operator sees an input
 * which holds nothing else. */
bool mutation_apply_in_message(const struct mutation *row, struct input *input, size_t at,
                               const struct mutator *mutator)
{
    struct message message = own_message(input, at, mutator);
    size_t tail_size = input->size - message.end;
    size_t others_size = message.start + tail_size;
    if (others_size >= mutator->max_size)
        return false;
    struct mutator within = *mutator;
    within.max_size -= others_size;
    within.min_size -= MIN(within.min_size, others_size);

    struct input part = { input->bytes + message.start, message.end - message.start };
    uint8_t *far_end = input->bytes + mutator->max_size - tail_size;
    memmove(far_end, part.bytes + part.size, tail_size);
    bool applied = row->apply(&part, MIN(at, message.end) - message.start, &within);
    memmove(part.bytes + part.size, far_end, tail_size);
    input->size = others_size + part.size;
    return applied;
}
