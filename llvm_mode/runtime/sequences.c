#include "llvm_mode/runtime/sequences.h"

#include "base/numbers.h"

static const uint8_t *pointer_at(const void *object, size_t word)
{
    return ((const uint8_t *const *)object)[word];
}

static size_t size_at(const void *object, size_t word)
{
    return ((const size_t *)object)[word];
}

static struct sequence read_object(enum sequence_shape shape, const uint8_t *object)
{
    switch (shape) {
    case SEQUENCE_POINTER_AND_SIZE:
        return (struct sequence){ pointer_at(object, 0), size_at(object, 1) };
    case SEQUENCE_SIZE_AND_POINTER:
        return (struct sequence){ pointer_at(object, 1), size_at(object, 0) };
    case SEQUENCE_BEGIN_AND_END:
        return (struct sequence){ pointer_at(object, 0), size_at(object, 1) - size_at(object, 0) };
    default: /* libc++ keeps a short string in the object, and marks a long one by the lowest bit */
        return object[0] & 1 ? (struct sequence){ pointer_at(object, 2), size_at(object, 1) }
                             : (struct sequence){ object + 1, object[0] >> 1 };
    }
}

struct sequence sequence_read(enum sequence_shape shape, const void *address, uint64_t extent)
{
    struct sequence sequence = { address, 0 };
    if (!address)
        return sequence;
    if (shape == SEQUENCE_COUNTED) {
        sequence.size = extent;
    } else if (shape == SEQUENCE_C_STRING) {
        while (sequence.size <= OPERAND_MAX_BYTES && sequence.bytes[sequence.size])
            sequence.size++;
    } else {
        sequence = read_object(shape, address);
        size_t skipped = MIN(extent, sequence.size);
        sequence = (struct sequence){ sequence.bytes + skipped, sequence.size - skipped };
    }
    return sequence;
}

/* In words: the first node in the container, and the links and the key in a node. A hash table
 * keeps all its nodes in one list. */
static const struct node_layout {
    uint8_t root, first_link, links, key;
} node_layouts[] = {
    [CONTAINER_LIBSTDCXX_TREE] = { .root = 2, .first_link = 2, .links = 2, .key = 4 },
    [CONTAINER_LIBSTDCXX_HASH] = { .root = 2, .first_link = 0, .links = 1, .key = 1 },
    [CONTAINER_LIBCXX_TREE] = { .root = 1, .first_link = 0, .links = 2, .key = 4 },
    [CONTAINER_LIBCXX_HASH] = { .root = 2, .first_link = 0, .links = 1, .key = 2 },
};

size_t container_keys(enum container_shape shape, const void *container, const void **keys,
                      size_t room)
{
    const struct node_layout *layout = &node_layouts[shape];
    size_t count = 0;
    if (room > 0 && pointer_at(container, layout->root))
        keys[count++] = pointer_at(container, layout->root);

    /* Breadth first. Each element is a node until it has been visited. */
    for (size_t next = 0; next < count; next++) {
        const void *const *node = keys[next];
        for (size_t link = 0; link < layout->links && count < room; link++)
            if (node[layout->first_link + link])
                keys[count++] = node[layout->first_link + link];
        keys[next] = node + layout->key;
    }
    return count;
}
