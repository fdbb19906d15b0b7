/* Decides which comparisons are worth a site. Each site costs time in every run and can
 * add queue entries, so it must offer steps that edge coverage does not: at least two bytes that
 * an input could get right one after the other. */
#ifndef MOBFUZZ_PASS_COMPARE_SITES_H
#define MOBFUZZ_PASS_COMPARE_SITES_H

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

namespace mobfuzz
{

struct IntegerSite {
    llvm::Value *left;
    llvm::Value *right;
    uint8_t counted_bytes; /* bit n is set if byte n can differ, counting from the lowest */
};

/* At most one site for an equality test, several for a switch, and none for anything else. */
llvm::SmallVector<IntegerSite, 1> integer_sites(llvm::Instruction &instruction);

struct ComparingFunction {
    llvm::StringRef name;
    llvm::StringRef parameters; /* p for a pointer, n for a size_t */
    llvm::StringRef probe;      /* takes the same, and then the site */
};

/* The function such as strcmp that this calls, or nullptr. */
const ComparingFunction *comparing_function(const llvm::CallBase &call);

/* A loop counter, an address or a distance between addresses. */
bool is_bookkeeping(llvm::Value *operand);

/* Flags, status codes, characters and enumerations. Ordinary mutation finds such values. */
bool fits_in_a_byte(const llvm::ConstantInt &constant);

/* A test of bits, or a vectorised loop asking whether it has left a remainder. */
bool is_masked_copy(llvm::Value *copy, llvm::Value *original);

} // namespace mobfuzz

#endif
