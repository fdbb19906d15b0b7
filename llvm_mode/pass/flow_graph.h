/* Describes a module for afl-report --blockers and --aim. It adds no code. */
#ifndef MOBFUZZ_PASS_FLOW_GRAPH_H
#define MOBFUZZ_PASS_FLOW_GRAPH_H

#include <llvm/ADT/DenseSet.h>

#include "llvm_mode/pass/conditions.h"
#include "llvm_mode/pass/graph_record.h"
#include "llvm_mode/pass/probes.h"

namespace mobfuzz
{

class FlowGraph
{
public:
    /* Right after the edge probes, since later ones split blocks. */
    void add_function(llvm::Function &function, const BlockProofs &proofs);

    /* Completes that function's branches, once their operand probes are known. */
    void add_ways(const LoggedSites &sites);

    void write(llvm::Module &module, const Chunks &chunks);

private:
    struct Branch {
        unsigned block;
        unsigned place;
        Condition condition;
    };

    void link(link_kind kind, llvm::BasicBlock *from, unsigned to, unsigned detail = 0);
    unsigned symbol(const llvm::GlobalValue &global);
    unsigned place_of(const llvm::Instruction &instruction);
    unsigned local(llvm::Instruction &variable);
    void add_instruction(llvm::Instruction &instruction);
    void add_call(llvm::CallBase &call);
    void add_write(llvm::Instruction &writer, llvm::Value *address, link_kind kind);
    void add_branch(llvm::Instruction &terminator);

    GraphRecord record;

    /* Of the current function. */
    llvm::DenseMap<const llvm::Value *, unsigned> node_of;
    llvm::DenseSet<std::tuple<unsigned, unsigned, unsigned, unsigned>> links;
    std::vector<Branch> branches;
};

} // namespace mobfuzz

#endif
