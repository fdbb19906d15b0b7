/* Decides which integer comparisons are worth a site. Each site costs time in every run and can
 * add queue entries, so it must offer steps that edge coverage does not: at least two bytes that
 * an input could get right one after the other. */
#ifndef MOBFUZZ_PASS_COMPARE_SITES_H
#define MOBFUZZ_PASS_COMPARE_SITES_H

#include <llvm/IR/Instruction.h>

namespace mobfuzz
{

struct IntegerSite {
    llvm::Value *left;
    llvm::Value *right;
    uint8_t counted_bytes; /* bit n is set if byte n can differ, counting from the lowest */
};

/* At most one site for an equality test, several for a switch, and none for anything else. */
llvm::SmallVector<IntegerSite, 1> integer_sites(llvm::Instruction &instruction);

} // namespace mobfuzz

#endif
