/* What the pass's headroom probes call, by name, and only while gauges->measures_headroom is set.
 * Those that take a site raise it to a score of protocol/headroom.h. */
#ifndef MOBFUZZ_RUNTIME_HEADROOM_H
#define MOBFUZZ_RUNTIME_HEADROOM_H

#include "llvm_mode/runtime/probes.h"
#include "protocol/instrumentation.h"

PROBE void __mobfuzz_near_index(struct gauges *gauges, uint8_t *site, uint64_t index,
                                uint64_t count);

/* An access of length bytes, in an object of this size. With less than a stride left after it, it
 * is on the last element. */
PROBE void __mobfuzz_near_end(struct gauges *gauges, uint8_t *site, uint64_t size, uint64_t offset,
                              uint64_t length, uint64_t stride);

/* The same in whichever known object holds base. Without one there is no score. */
PROBE void __mobfuzz_near_known_end(struct gauges *gauges, uint8_t *site, uint64_t base,
                                    uint64_t offset, uint64_t length, uint64_t stride);

/* A string has just been written at this offset from base. With a size of 0, the object is
 * whichever known one holds base. */
PROBE void __mobfuzz_near_text_end(struct gauges *gauges, uint8_t *site, uint64_t base,
                                   uint64_t offset, uint64_t size);

PROBE void __mobfuzz_near_zero(struct gauges *gauges, uint8_t *site, int64_t divisor);

/* The operands are sign-extended from a type whose greatest value is max. */
PROBE void __mobfuzz_near_sum(struct gauges *gauges, uint8_t *site, int64_t left, int64_t right,
                              uint64_t max);
PROBE void __mobfuzz_near_difference(struct gauges *gauges, uint8_t *site, int64_t left,
                                     int64_t right, uint64_t max);
PROBE void __mobfuzz_near_product(struct gauges *gauges, uint8_t *site, int64_t left, int64_t right,
                                  uint64_t max);

PROBE void __mobfuzz_near_huge(struct gauges *gauges, uint8_t *site, uint64_t bytes);

/* An object is known until it is forgotten, another takes its place, or the run ends. */
PROBE void __mobfuzz_know_object(struct gauges *gauges, uint64_t start, uint64_t size);
PROBE void __mobfuzz_forget_object(struct gauges *gauges, uint64_t start);

#endif
