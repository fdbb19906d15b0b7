/* Finds where a function could fault, and where the objects begin and end that the runtime must
 * know to tell how near it came. It leaves out what provably cannot fault, and changes nothing. */
#ifndef MOBFUZZ_PASS_HEADROOM_SITES_H
#define MOBFUZZ_PASS_HEADROOM_SITES_H

#include <vector>

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace mobfuzz
{

/* A number that a probe computes from the program's values, only when it measures. */
struct Term {
    enum Kind {
        NUMBER,  /* the constant alone */
        SIGNED,  /* first, sign-extended */
        PRODUCT, /* the constant times first, and second if there is one; unsigned */
        ADDRESS, /* first; if the constant is not 0, a getelementptr cut to so many indices */
        OFFSET,  /* second, less that address */
    } kind;
    uint64_t constant = 0;
    llvm::Value *first = nullptr;
    llvm::Value *second = nullptr;

    bool operator==(const Term &other) const
    {
        return kind == other.kind && constant == other.constant && first == other.first &&
               second == other.second;
    }
};

/* A call of runtime/headroom.h. */
struct HeadroomProbe {
    llvm::StringRef name;
    bool has_score;
    llvm::SmallVector<Term, 4> arguments;

    /* If set, the first argument is 0 unless this call goes to the function of this name. */
    llvm::CallBase *indirect_call = nullptr;
    llvm::StringRef presumed_callee = "";
};

/* Probes with no call or branch of the program between them, which share one test of the flag. */
struct HeadroomGroup {
    llvm::Instruction *place;
    std::vector<HeadroomProbe> probes;
};

std::vector<HeadroomGroup> find_headroom_sites(llvm::Function &function);

} // namespace mobfuzz

#endif
