/* One module's record of protocol/graph.h, while it is being filled in. Nodes and texts are known
 * by their rows, and asking twice for the same gives the same row. */
#ifndef MOBFUZZ_PASS_GRAPH_RECORD_H
#define MOBFUZZ_PASS_GRAPH_RECORD_H

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "llvm_mode/pass/chunks.h"
#include "protocol/graph.h"

namespace mobfuzz
{

class GraphRecord
{
public:
    unsigned text(llvm::StringRef text);

    unsigned add_node(node_kind kind, uint64_t first = 0, uint64_t second = 0, uint64_t third = 0);
    unsigned add_counted_block(const Slot &counter);
    unsigned symbol(node_kind kind, llvm::StringRef name, bool is_shared);

    /* The location may be nullptr. */
    unsigned place(const llvm::DILocation *location, const llvm::Function &function);

    void add_link(link_kind kind, unsigned from, unsigned to, unsigned detail = 0);
    void add_way(llvm::ArrayRef<uint64_t> row);

    /* After Chunks::finish. */
    void write(llvm::Module &module, const Chunks &chunks) const;

private:
    struct Table {
        unsigned add(llvm::ArrayRef<uint64_t> row);
        std::string with_count() const;

        std::string bytes;
        unsigned count = 0;
    };

    unsigned unique_node(node_kind kind, unsigned first, unsigned second, unsigned third);
    unsigned file_text(const llvm::DIFile *file);
    unsigned function_text(llvm::StringRef linker_name);

    Table texts = { std::string(1, '\0'), 1 };
    Table nodes;
    Table links;
    Table ways;
    llvm::MapVector<llvm::GlobalVariable *, unsigned> chunk_rows;
    llvm::StringMap<unsigned> text_rows = { { "", 0 } };
    llvm::StringMap<unsigned> function_rows;
    llvm::DenseMap<const llvm::DIFile *, unsigned> file_rows;
    llvm::DenseMap<std::tuple<unsigned, unsigned, unsigned, unsigned>, unsigned> node_rows;
};

} // namespace mobfuzz

#endif
