/* Recognises the calls by which the C++ library compares, searches or looks up bytes. It goes by
 * what a function is called and by the types of its parameters, so one rule serves every overload
 * in libstdc++ and libc++, whether the function is in the program or in the shared library. */
#ifndef MOBFUZZ_PASS_OPERAND_LIBRARY_H
#define MOBFUZZ_PASS_OPERAND_LIBRARY_H

#include <optional>

#include <llvm/IR/InstrTypes.h>

#include "llvm_mode/pass/probe_builder.h"
#include "protocol/instrumentation.h"

namespace mobfuzz
{

/* Bytes in memory. The extent is as sequence_shape says, or nullptr for 0. If there is a start, the
 * extent is a pointer and counts from there. */
struct Sequence {
    sequence_shape shape;
    llvm::Value *address;
    llvm::Value *extent = nullptr;
    llvm::Value *start = nullptr;
};

/* In a look-up, left has the address of the container and the shape of its keys. */
struct SequencePair {
    Sequence left;
    Sequence right;
    container_shape container = CONTAINER_NONE;
    bool is_search = false; /* for right, anywhere in left */
};

std::optional<SequencePair> library_operands(const llvm::CallBase &call);

/* Forbids inlining where that would hide the operands: of a look-up, and of what libc++ does with
 * vectors and ranges, which is a loop over single bytes. */
void keep_library_calls(llvm::Function &function);

/* What the runtime's probes take: the shapes, then each address and its extent. */
llvm::SmallVector<llvm::Value *> sequence_arguments(ProbeBuilder &builder,
                                                    const SequencePair &pair);

} // namespace mobfuzz

#endif
