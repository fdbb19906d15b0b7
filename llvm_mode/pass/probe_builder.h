/* Writes the instructions of a probe. They are all marked nosanitize, so that neither a sanitizer
 * nor a later part of this pass takes them for the program's own. */
#ifndef MOBFUZZ_PASS_PROBE_BUILDER_H
#define MOBFUZZ_PASS_PROBE_BUILDER_H

#include <llvm/IR/IRBuilder.h>

namespace mobfuzz
{

/* One byte of a map: the base is a field of the chunk, and the index is added to it. */
struct Slot {
    llvm::GlobalVariable *chunk;
    size_t base_offset;
    unsigned index;
};

class ProbeBuilder : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter>
{
public:
    explicit ProbeBuilder(llvm::Instruction *before);

    llvm::Module &module();

    /* Addresses are pointers to bytes. */
    llvm::Value *slot_address(const Slot &slot);
    llvm::Value *gauge_address(llvm::GlobalVariable *any_chunk, size_t field_offset);
    llvm::Value *advance(llvm::Value *address, llvm::Value *bytes);

    llvm::LoadInst *load(llvm::Type *type, llvm::Value *address);
    void store(llvm::Value *value, llvm::Value *address);

    /* Calls a function of runtime/probes.h, in the convention that it declares. */
    void call_probe(llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments);
    void call_runtime(llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments,
                      llvm::CallingConv::ID convention);

private:
    llvm::Value *load_base(llvm::GlobalVariable *chunk, size_t field_offset);
    llvm::Value *typed_address(llvm::Value *address, llvm::Type *type);
};

/* The address of a variable in this executable's or library's own copy of the runtime. */
llvm::Constant *runtime_variable(llvm::Module &module, llvm::StringRef name);

/* True for a probe's instructions, and for the checks that UBSan adds. */
bool is_instrumentation(const llvm::Instruction &instruction);

/* The earliest place for a probe in a block: after phis, landing pads and frame set-up. */
llvm::Instruction *probe_place(llvm::BasicBlock &block);

/* Under ThinLTO a coroutine is cut into pieces after this pass, by the shape of these switches. */
bool suspends_coroutine(const llvm::Instruction &terminator);

/* A probe may split the entry block, and a local behind the split would become a dynamic one. */
void gather_fixed_locals(llvm::Function &function);

/* Adds a block that runs before place if the condition holds, and returns its end. */
llvm::Instruction *rarely_before(llvm::Instruction *place, llvm::Value *condition);

} // namespace mobfuzz

#endif
