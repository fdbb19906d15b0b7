/* Numbers that are saved by name, as lines of "name value", so that a new stage, operator or
 * objective costs a resumed campaign none of the others. One function lists them for both ways:
 *
 *     COUNTER(counters, totals->runs, "runs");
 *
 * When saving, that adds a line unless the field is 0. When loading, it gives the field the saved
 * value, or 0. */
#ifndef MOBFUZZ_CORPUS_COUNTERS_H
#define MOBFUZZ_CORPUS_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* All zero is ready for saving. */
struct counters {
    bool is_loading;
    struct text_buffer lines; /* each begins with a newline */
};

uint64_t counters_integer(struct counters *counters, uint64_t value, const char *name_format, ...)
    __attribute__((format(printf, 3, 4)));
double counters_real(struct counters *counters, double value, const char *name_format, ...)
    __attribute__((format(printf, 3, 4)));

#define COUNTER(counters, field, ...)                                                              \
    ((field) = _Generic((field), double                                                            \
                        : counters_real, default                                                   \
                        : counters_integer)(counters, field, __VA_ARGS__))

#endif
