/* What translated code counts of its flow: edges, work and the stack's depth. Each function emits
 * nothing for a module that is not covered. */
#ifndef MOBFUZZ_BINARY_MODE_PROBES_H
#define MOBFUZZ_BINARY_MODE_PROBES_H

#include "binary_mode/emit.h"
#include "binary_mode/modules.h"

/* For one side of a conditional jump. */
void probe_branch(struct code *code, const struct module *module, const struct instruction *branch,
                  bool is_taken);

/* For a direct jump. */
void probe_jump(struct code *code, const struct module *module, const struct instruction *jump);

/* For a call, once the return address is pushed. */
void probe_call(struct code *code, const struct module *module, const struct instruction *call);

/* For where an indirect jump or call has led. */
void probe_arrival(struct code *code, const struct module *module, uintptr_t target);

#endif
