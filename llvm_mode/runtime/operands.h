/* What the pass's operand probes call, by name, and only while gauges->log_operands is set. The tag
 * is from comparison_tag. */
#ifndef MOBFUZZ_RUNTIME_OPERANDS_H
#define MOBFUZZ_RUNTIME_OPERANDS_H

#include "llvm_mode/runtime/probes.h"
#include "protocol/instrumentation.h"

PROBE void __mobfuzz_log_integers(struct gauges *gauges, uint32_t tag, uint64_t left,
                                  uint64_t right);

/* Logs the value against each case in turn. */
PROBE void __mobfuzz_log_cases(struct gauges *gauges, uint32_t tag, uint64_t value,
                               const uint64_t *cases, uint64_t count);

/* Reads each operand up to its limit or the end of its text. That may be further than the real
 * call reads, so a faulty program can crash here and nowhere else. */
PROBE void __mobfuzz_log_bytes(struct gauges *gauges, uint32_t tag, const void *left,
                               size_t left_limit, const void *right, size_t right_limit);

/* Logs two sequences as texts, or the right one against each key of a container. The shapes are
 * from pack_shapes. */
PROBE void __mobfuzz_log_sequences(struct gauges *gauges, uint32_t tag, uint32_t shapes,
                                   const void *left, uint64_t left_extent, const void *right,
                                   uint64_t right_extent);

#endif
