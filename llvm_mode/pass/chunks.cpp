#include "llvm_mode/pass/chunks.h"

#include <llvm/Support/MD5.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "llvm_mode/pass/versions.h"
#include "protocol/instrumentation.h"

using namespace llvm;

namespace mobfuzz
{

/* After the sanitizers' constructors, and before all of the program's own. */
constexpr int CONSTRUCTOR_PRIORITY = 2;

Chunks::Chunks(Module &module) : module(module), identity(module.getSourceFileName())
{
    IRBuilder<> types(module.getContext());
    Type *pointer = pointer_to(types.getInt8Ty());
    chunk_type = StructType::get(pointer, pointer, pointer, types.getInt64Ty(), types.getInt32Ty(),
                                 types.getInt32Ty(), pointer, types.getInt32Ty());
}

void Chunks::add_to_identity(const Function &function)
{
    identity += (" " + function.getName() + " " + Twine(function.size())).str();
}

Chunks::Chunk &Chunks::with_room_for(unsigned edges, unsigned sites, unsigned headroom_sites)
{
    if (chunks.empty() || chunks.back().edge_count + edges > CHUNK_MAX_COUNTERS ||
        chunks.back().site_count + sites > CHUNK_MAX_COUNTERS ||
        chunks.back().headroom_count + headroom_sites > CHUNK_MAX_COUNTERS) {
        auto *variable = new GlobalVariable(module, chunk_type, /*isConstant=*/false,
                                            GlobalValue::InternalLinkage,
                                            Constant::getNullValue(chunk_type), "__mobfuzz_chunk");
        variable->setAlignment(Align(alignof(chunk)));
        chunks.push_back({ variable, 0, 0, 0 });
    }
    return chunks.back();
}

Slot Chunks::take_edges(unsigned count)
{
    Chunk &owner = with_room_for(count, 0);
    owner.edge_count += count;
    return { owner.variable, offsetof(chunk, edges), owner.edge_count - count };
}

Slot Chunks::take_site()
{
    Chunk &owner = with_room_for(0, 1);
    return { owner.variable, offsetof(chunk, sites), owner.site_count++ };
}

Slot Chunks::take_headroom_site()
{
    Chunk &owner = with_room_for(0, 0, 1);
    return { owner.variable, offsetof(chunk, headroom), owner.headroom_count++ };
}

GlobalVariable *Chunks::current()
{
    return with_room_for(0, 0).variable;
}

Constant *Chunks::initial_value(const Chunk &chunk)
{
    IRBuilder<> values(module.getContext());
    Constant *scratch = runtime_variable(module, "__mobfuzz_scratch");
    return ConstantStruct::get(
        chunk_type, scratch, scratch, runtime_variable(module, "__mobfuzz_idle_gauges"),
        values.getInt64(chunk.id), values.getInt32(chunk.edge_count),
        values.getInt32(chunk.site_count), scratch, values.getInt32(chunk.headroom_count));
}

Function *Chunks::finish()
{
    LLVMContext &context = module.getContext();
    Function *constructor = Function::createWithDefaultAttr(
        FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false),
        GlobalValue::InternalLinkage, /*AddrSpace=*/0, "__mobfuzz_register_module", &module);
    constructor->addFnAttr(Attribute::NoUnwind);
    constructor->addFnAttr(Attribute::DisableSanitizerInstrumentation);

    ProbeBuilder builder(ReturnInst::Create(context, BasicBlock::Create(context, "", constructor)));
    for (size_t number = 0; number < chunks.size(); number++) {
        Chunk &chunk = chunks[number];
        chunk.id = MD5Hash((identity + " " + Twine(number) + " " + Twine(chunk.edge_count) + " " +
                            Twine(chunk.site_count) + " " + Twine(chunk.headroom_count))
                               .str());
        chunk.variable->setInitializer(initial_value(chunk));
        builder.call_runtime("__mobfuzz_link_with_afl_clang_fast_2", { chunk.variable },
                             CallingConv::C);
    }
    appendToGlobalCtors(module, constructor, CONSTRUCTOR_PRIORITY);
    return constructor;
}

uint64_t Chunks::id_of(const GlobalVariable *variable) const
{
    return find_if(chunks, [&](const Chunk &chunk) { return chunk.variable == variable; })->id;
}

} // namespace mobfuzz
