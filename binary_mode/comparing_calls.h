/* Probes for calls of strcmp and its kin: the cmp objective, and the operand log. */
#ifndef MOBFUZZ_BINARY_MODE_COMPARING_CALLS_H
#define MOBFUZZ_BINARY_MODE_COMPARING_CALLS_H

#include "binary_mode/emit.h"
#include "binary_mode/modules.h"

/* For a call or a direct jump that is being taken. It emits nothing unless that leads to one. */
void probe_comparing_call(struct code *code, const struct module *module,
                          const struct instruction *transfer, bool logs);

#endif
