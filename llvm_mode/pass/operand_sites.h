/* Decides which comparisons log their operands. Each costs a test and a branch in every run, and
 * time in every compilation, so it must be one that a copy of input bytes could plausibly decide.
 */
#ifndef MOBFUZZ_PASS_OPERAND_SITES_H
#define MOBFUZZ_PASS_OPERAND_SITES_H

#include <set>
#include <vector>

#include <llvm/IR/Instructions.h>

#include "llvm_mode/pass/operand_lengths.h"

namespace mobfuzz
{

/* One value and all the constants that a function compares it with, as if in a single switch. */
struct ConstantsSite {
    llvm::Value *value;
    llvm::Instruction *place;     /* on the way to every one of those comparisons */
    std::set<uint64_t> constants; /* LLVM's hashed sets reserve -1 and -2 */
};

/* An equality test of two integer variables, or any test of floats, with a constant on the right.
 */
struct PairSite {
    llvm::Value *left;
    llvm::Value *right;
    llvm::Instruction *place;
};

/* A call whose operands are in memory. A limit is nullptr where only a NUL ends the operand. */
struct CallSite {
    llvm::CallBase *call;
    bool is_text;
    llvm::Value *left;
    llvm::Value *left_limit;
    llvm::Value *right;
    llvm::Value *right_limit;
};

struct OperandSites {
    std::vector<ConstantsSite> constants;
    std::vector<PairSite> pairs;
    std::vector<CallSite> calls;
    std::vector<SequencesSite> sequences;
};

OperandSites find_operand_sites(llvm::Function &function);

/* What is logged of an integer that is compared. */
llvm::Value *before_widening(llvm::Value *value);

} // namespace mobfuzz

#endif
