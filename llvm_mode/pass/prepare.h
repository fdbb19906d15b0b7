/* The part of the pass that runs before the optimiser: it chooses the functions to instrument,
 * and keeps the optimiser from destroying what the probes are meant to see. */
#ifndef MOBFUZZ_PASS_PREPARE_H
#define MOBFUZZ_PASS_PREPARE_H

#include <llvm/IR/Module.h>

#include "llvm_mode/pass/settings.h"

namespace mobfuzz
{

void prepare_module(llvm::Module &module, const Settings &settings);

/* The choice is an attribute of the function. It therefore follows the optimiser's copies, and
 * bitcode that is compiled a second time gets no second set of probes. */
bool wants_probes(const llvm::Function &function);
void exclude_from_probes(llvm::Function &function);

} // namespace mobfuzz

#endif
