/* Hands out a module's edge counters and comparison sites, and emits the struct chunk variables
 * of protocol/instrumentation.h that hold their bases. A function may span several chunks. */
#ifndef MOBFUZZ_PASS_CHUNKS_H
#define MOBFUZZ_PASS_CHUNKS_H

#include <string>
#include <vector>

#include <llvm/IR/Module.h>

#include "llvm_mode/pass/probe_builder.h"

namespace mobfuzz
{

class Chunks
{
public:
    explicit Chunks(llvm::Module &module);

    /* Makes the function's name and size part of every chunk's id. */
    void add_to_identity(const llvm::Function &function);

    /* The first of count adjacent counters. */
    Slot take_edges(unsigned count);
    Slot take_site();
    Slot take_headroom_site();

    /* The newest chunk. Any chunk leads to the gauges. */
    llvm::GlobalVariable *current();

    /* Fills in the chunks and adds the constructor that registers them, which it returns. */
    llvm::Function *finish();

    /* After finish. */
    uint64_t id_of(const llvm::GlobalVariable *variable) const;

private:
    struct Chunk {
        llvm::GlobalVariable *variable;
        unsigned edge_count;
        unsigned site_count;
        unsigned headroom_count;
        uint64_t id = 0;
    };

    Chunk &with_room_for(unsigned edges, unsigned sites, unsigned headroom_sites = 0);
    llvm::Constant *initial_value(const Chunk &chunk);

    llvm::Module &module;
    llvm::StructType *chunk_type;
    std::vector<Chunk> chunks;
    std::string identity;
};

} // namespace mobfuzz

#endif
