/* Strings that know their lengths are compared in one of two ways, in C and in inlined C++:
 *
 *     a_size == b_size && memcmp(a, b, a_size) == 0        memcmp(a, b, min(a_size, b_size))
 *
 * The first call is not reached until the length is right, and the second sees only a part of the
 * longer string. This finds both lengths, so that one replacement can put everything right. */
#ifndef MOBFUZZ_PASS_OPERAND_LENGTHS_H
#define MOBFUZZ_PASS_OPERAND_LENGTHS_H

#include <llvm/IR/Dominators.h>

#include "llvm_mode/pass/operand_library.h"

namespace mobfuzz
{

/* Two sequences with sizes of their own. An address may be computed only after the place. */
struct SequencesSite {
    SequencePair pair;
    llvm::Instruction *place;
    llvm::SmallVector<llvm::Instruction *>
        early; /* what to repeat at the place for that, in order */
};

/* Takes a call with the parameters of memcmp. */
std::optional<SequencesSite> whole_operands(llvm::CallBase &call,
                                            const llvm::DominatorTree &dominators);

} // namespace mobfuzz

#endif
