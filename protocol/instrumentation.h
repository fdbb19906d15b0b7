/* The contract between instrumented code and the runtime. The LLVM pass emits these structures
 * and calls by name and field order, so a change here is a change there.
 *
 * Every executable and shared library carries its own hidden copy of the runtime. Version scripts,
 * -z defs and plug-ins therefore need no special care. The copies elect one of themselves to serve
 * the process and forward to it (runtime/election.h). Instrumented code uses no thread-local
 * storage, since an ifunc resolver in a static program runs before there is any. */
#ifndef MOBFUZZ_PROTOCOL_INSTRUMENTATION_H
#define MOBFUZZ_PROTOCOL_INSTRUMENTATION_H

#include <stdint.h>

#include "protocol/comparison.h"
#include "protocol/counters.h"

/* The most edges, and the most sites of each kind, in one chunk. A chunk then fits in AFL's 64 KiB
 * map at many different bases. */
#define CHUNK_MAX_COUNTERS 16384u

/* A comparison site holds the most bytes matched there in this run. Calls such as strcmp have no
 * fixed width, so they add SITE_COMPLETE once the operands were equal. */
#define SITE_BYTES_MASK 0x7fu
#define SITE_COMPLETE   0x80u

/* What instrumented code updates besides edges and sites. One per process. */
struct gauges {
    /* Function entries and loop turns in this run. */
    uint64_t work;

    /* The stretch of stack that this run has already visited. A stack probe calls the runtime
     * only if stack_pointer - stack_low > stack_span, unsigned: deeper than before, or on another
     * stack. */
    uint64_t stack_low;
    uint64_t stack_span;

    /* Written by the runtime: the greatest depth on any stack, and the function that reached it. */
    uint64_t stack_bytes;
    uint32_t deepest_function;

    /* Set by the fuzzer for a run that is to log its comparisons. */
    uint32_t log_operands;

    /* Written by the runtime, and only for objectives that are in use. */
    int64_t heap_growth; /* since the run began */
    uint64_t heap_bytes; /* its peak */
    uint64_t own[OWN_OBJECTIVES_MAX];

    /* Set by the fuzzer for runs that are to score their headroom sites. */
    uint32_t measures_headroom;

    /* Written by the runtime in such a run. */
    uint32_t has_headroom; /* some site has a score */
    uint32_t object_count; /* in live.objects */

    /* Set by the fuzzer during runs that ask for neither operands nor headroom. A function that is
     * entered then may ignore those flags until it returns. It is clear during start-up, so that
     * the callers of a deferred fork server heed them. */
    uint32_t is_quiet;
};

/* A group of functions that share base pointers. Until the chunk is registered, and for good when
 * no fuzzer is present, the pointers lead to __mobfuzz_scratch and __mobfuzz_idle_gauges. They
 * change once, during registration, so a function may keep them in registers. */
struct chunk {
    uint8_t *edges; /* edge_count hit counters, which never wrap to zero */
    uint8_t *sites; /* site_count comparison sites */
    struct gauges *gauges;
    uint64_t id; /* the same for the same code in every process, so that its bases are too */
    uint32_t edge_count;
    uint32_t site_count;
    uint8_t *headroom; /* headroom_count scores, on the scale of protocol/headroom.h */
    uint32_t headroom_count;
};

/* All that is fixed about a logged comparison, in one argument. The width is an integer's bytes. */
static inline uint32_t comparison_tag(uint32_t site, enum comparison_kind kind, unsigned width)
{
    return site << 8 | (uint32_t)kind << 4 | width;
}

static inline uint32_t tag_site(uint32_t tag)
{
    return tag >> 8;
}

static inline uint8_t tag_kind(uint32_t tag)
{
    return tag >> 4 & 15;
}

static inline uint8_t tag_width(uint32_t tag)
{
    return tag & 15;
}

/* How a probe is told of a sequence of bytes: by an address and an extent. */
enum sequence_shape {
    SEQUENCE_COUNTED, /* the extent is its size */
    SEQUENCE_C_STRING,

    /* The address is that of an object, and the extent is how many bytes to skip. */
    SEQUENCE_POINTER_AND_SIZE,
    SEQUENCE_SIZE_AND_POINTER,
    SEQUENCE_BEGIN_AND_END,
    SEQUENCE_LIBCXX_STRING,
};

enum container_shape {
    CONTAINER_NONE,
    CONTAINER_LIBSTDCXX_TREE,
    CONTAINER_LIBSTDCXX_HASH,
    CONTAINER_LIBCXX_TREE,
    CONTAINER_LIBCXX_HASH,
};

/* A byte for each. With a container, the left address is its own, and the left shape its keys'. */
static inline uint32_t pack_shapes(enum sequence_shape left, enum sequence_shape right,
                                   enum container_shape container)
{
    return (uint32_t)container << 16 | (uint32_t)right << 8 | (uint32_t)left;
}

#ifndef __cplusplus

static inline enum sequence_shape left_shape(uint32_t shapes)
{
    return shapes & 0xff;
}

static inline enum sequence_shape right_shape(uint32_t shapes)
{
    return shapes >> 8 & 0xff;
}

static inline enum container_shape container_shape(uint32_t shapes)
{
    return shapes >> 16;
}

extern uint8_t __mobfuzz_scratch[CHUNK_MAX_COUNTERS];
extern struct gauges __mobfuzz_idle_gauges; /* stack_span is UINT64_MAX: no probe fires */

/* Registers a chunk; each module calls it from an early constructor. The name is what a user
 * reads when the final link was done by a plain compiler. Its number rises when struct chunk
 * changes, so that an older object fails to link. */
void __mobfuzz_link_with_afl_clang_fast_2(struct chunk *chunk);

#endif
#endif
