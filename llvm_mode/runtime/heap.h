/* Measures the peak of a run's live heap blocks, in the program and in its libraries. Nothing is
 * compiled in for this, so it costs nothing in a campaign without the heap objective. */
#ifndef MOBFUZZ_LLVM_MODE_RUNTIME_HEAP_H
#define MOBFUZZ_LLVM_MODE_RUNTIME_HEAP_H

#include "protocol/instrumentation.h"

/* Call it once. */
void heap_start_counting(struct gauges *gauges);

#endif
