/* Everything that differs between the LLVM versions that we support, 14 and newer. */
#ifndef MOBFUZZ_PASS_VERSIONS_H
#define MOBFUZZ_PASS_VERSIONS_H

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace mobfuzz
{

/* Before LLVM 16, ThreadSanitizer checks accesses even when they are marked nosanitize. */
constexpr bool TSAN_IGNORES_NOSANITIZE = LLVM_VERSION_MAJOR < 16;

inline llvm::PointerType *pointer_to(llvm::Type *pointee, unsigned address_space = 0)
{
#if LLVM_VERSION_MAJOR >= 17
    return llvm::PointerType::get(pointee->getContext(), address_space);
#else
    return llvm::PointerType::get(pointee, address_space);
#endif
}

inline llvm::Value *save_stack(llvm::IRBuilderBase &builder)
{
#if LLVM_VERSION_MAJOR >= 18
    return builder.CreateStackSave();
#else
    return builder.CreateIntrinsic(llvm::Intrinsic::stacksave, {}, {});
#endif
}

inline void move_before(llvm::Instruction &moved, llvm::Instruction &place)
{
    moved.moveBefore(*place.getParent(), place.getIterator());
}

/* Takes a function or a call. */
template <typename Attributed> void forget_memory_effects(Attributed &code)
{
    using llvm::Attribute;
#if LLVM_VERSION_MAJOR >= 16
    code.removeFnAttr(Attribute::Memory);
#else
    for (auto kind :
         { Attribute::ReadNone, Attribute::ReadOnly, Attribute::WriteOnly, Attribute::ArgMemOnly,
           Attribute::InaccessibleMemOnly, Attribute::InaccessibleMemOrArgMemOnly })
        code.removeFnAttr(kind);
#endif
    code.removeFnAttr(Attribute::Speculatable);
}

} // namespace mobfuzz

#endif
