/* Probes for calls of strcmp and its kin: the cmp objective, and the operand log. */
#ifndef MOBFUZZ_BINARY_MODE_COMPARING_CALLS_H
#define MOBFUZZ_BINARY_MODE_COMPARING_CALLS_H

#include "binary_mode/emit.h"

struct module;

/* Looks the functions up. */
void comparing_calls_set_up(void);

/* NULL unless one of them is at the address. */
const struct comparing_call *comparing_call_at(uintptr_t function);

/* For a call or a direct jump that is being taken. It emits nothing unless that leads to one. */
void probe_comparing_call(struct code *code, const struct module *module,
                          const struct instruction *transfer, bool logs);

#endif
