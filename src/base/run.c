#include "base/run.h"

#include <string.h>

#include "base/hash.h"

uint64_t trace_hash(struct trace trace)
{
    return hash_bytes(trace.cells, trace.count * sizeof *trace.cells);
}

bool trace_equal(struct trace a, struct trace b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.cells, b.cells, a.count * sizeof *a.cells) == 0);
}
