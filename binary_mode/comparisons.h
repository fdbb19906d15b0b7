/* Probes for instructions that compare numbers: the cmp objective, and the operand log. */
#ifndef MOBFUZZ_BINARY_MODE_COMPARISONS_H
#define MOBFUZZ_BINARY_MODE_COMPARISONS_H

#include "binary_mode/emit.h"
#include "binary_mode/modules.h"

/* Goes before any instruction, and emits nothing for most. */
void probe_comparison(struct code *code, const struct module *module,
                      const struct instruction *instruction, bool logs);

#endif
