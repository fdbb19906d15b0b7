/* The calls that copy into memory, allocate it or free it. */
#ifndef MOBFUZZ_PASS_HEADROOM_CALLS_H
#define MOBFUZZ_PASS_HEADROOM_CALLS_H

#include <llvm/IR/InstrTypes.h>

namespace mobfuzz
{

struct MemoryCall {
    llvm::SmallVector<llvm::Value *, 2> factors; /* their product is the length in bytes */
    llvm::SmallVector<llvm::Value *, 2> buffers; /* each is read or written for that length */
    llvm::Value *text = nullptr;                 /* holds a string afterwards */
    llvm::Value *freed = nullptr;
    bool allocates = false;

    /* Libraries call their allocator through a pointer. Such a call is what this says only if the
     * pointer leads to the function of this name. */
    llvm::StringRef presumed_callee;
};

/* Empty for any other call. */
MemoryCall memory_call(llvm::CallBase &call);

} // namespace mobfuzz

#endif
