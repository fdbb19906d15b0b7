/* The six kinds of probe, each with a source file of its own. Add them in this order: the last
 * three bring branches and calls that must not count as the program's own. */
#ifndef MOBFUZZ_PASS_PROBES_H
#define MOBFUZZ_PASS_PROBES_H

#include "llvm_mode/pass/chunks.h"
#include "protocol/graph.h"

namespace mobfuzz
{

/* How a run shows that it was in a block. */
struct BlockProof {
    node_kind kind;
    Slot counter; /* for NODE_COUNTED */
};

using BlockProofs = llvm::DenseMap<llvm::BasicBlock *, BlockProof>;

/* The site in the operand log of a value that is compared with constants, of a test of two
 * variables, or of a call. */
using LoggedSites = llvm::DenseMap<llvm::Value *, uint32_t>;

/* Hit counters for branches and selects. With percent under 100 it leaves some out, the same ones
 * in every build. */
BlockProofs add_edge_probes(llvm::Function &function, Chunks &chunks, unsigned percent,
                            bool counts_all_blocks);

/* Counts function entries and loop turns. */
void add_work_probes(llvm::Function &function, Chunks &chunks);

/* Keeps the most bytes matched by each equality test, switch and call such as strcmp. */
void add_compare_probes(llvm::Function &function, Chunks &chunks);

/* Makes edge and comparison probes cheaper in loops without calls. What they count stays the same.
 */
void carry_values_in_tight_loops(llvm::Function &function);

/* Tells the runtime when the stack pointer leaves the stretch that this run has visited. */
void add_stack_probes(llvm::Function &function, Chunks &chunks);

/* Scores how near each index, copy, division, signed sum and allocation comes to a fault, in a run
 * that asks for it. False if there are none. */
bool add_headroom_probes(llvm::Function &function, Chunks &chunks);

/* Logs the operands of comparisons, in a run that asks for them. */
LoggedSites add_operand_probes(llvm::Function &function, Chunks &chunks);

/* Adds a block that runs before place if that 32-bit flag of the gauges is set, and returns its
 * end. */
llvm::Instruction *when_requested(llvm::Instruction *place, Chunks &chunks, size_t flag_offset);

/* After all probes: lets a run that requests nothing take a copy of the body without those blocks.
 */
void add_quiet_version(llvm::Function &function, Chunks &chunks);

} // namespace mobfuzz

#endif
