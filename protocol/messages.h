/* An input that is a series of messages: what a client sends in turn, or arguments. A separator
 * ends each, and the last may do without. So any file is one message, and no input is malformed. */
#ifndef MOBFUZZ_PROTOCOL_MESSAGES_H
#define MOBFUZZ_PROTOCOL_MESSAGES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "protocol/input_kind.h"

struct byte_span {
    const uint8_t *bytes;
    size_t size;
};

/* Its size is 0 for a kind that has no messages. */
static inline struct byte_span message_separator(enum input_kind kind)
{
    static const uint8_t next[] = "<<NEXT>>";
    static const uint8_t nul[1];
    return kind == INPUT_SOCKET ? (struct byte_span){ next, sizeof next - 1 }
                                : (struct byte_span){ nul, kind == INPUT_ARGV };
}

/* Takes the first message, and its separator, off the rest, which is not empty. */
static inline struct byte_span message_take(struct byte_span *rest, struct byte_span separator)
{
    const uint8_t *end = memmem(rest->bytes, rest->size, separator.bytes, separator.size);
    struct byte_span message = { rest->bytes, end ? (size_t)(end - rest->bytes) : rest->size };
    size_t taken = message.size + (end ? separator.size : 0);
    *rest = (struct byte_span){ rest->bytes + taken, rest->size - taken };
    return message;
}

#endif
