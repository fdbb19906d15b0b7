#include "llvm_mode/pass/graph_record.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/Path.h>

#include "llvm_mode/pass/name_list.h"

using namespace llvm;

namespace mobfuzz
{

static std::string encoded(ArrayRef<uint64_t> numbers)
{
    std::string bytes;
    raw_string_ostream out(bytes);
    for (uint64_t number : numbers)
        encodeULEB128(number, out);
    return bytes;
}

unsigned GraphRecord::Table::add(ArrayRef<uint64_t> row)
{
    bytes += encoded(row);
    return count++;
}

std::string GraphRecord::Table::with_count() const
{
    return encoded(count) + bytes;
}

unsigned GraphRecord::text(StringRef text)
{
    auto [row, is_new] = text_rows.try_emplace(text, texts.count);
    if (is_new) {
        texts.add(text.size());
        texts.bytes += text;
    }
    return row->second;
}

unsigned GraphRecord::add_node(node_kind kind, uint64_t first, uint64_t second, uint64_t third)
{
    return nodes.add({ kind, first, second, third });
}

unsigned GraphRecord::add_counted_block(const Slot &counter)
{
    unsigned chunk = chunk_rows.insert({ counter.chunk, chunk_rows.size() }).first->second;
    return add_node(NODE_COUNTED, chunk, counter.index);
}

unsigned GraphRecord::unique_node(node_kind kind, unsigned first, unsigned second, unsigned third)
{
    auto [row, is_new] = node_rows.try_emplace({ kind, first, second, third }, nodes.count);
    return is_new ? add_node(kind, first, second, third) : row->second;
}

unsigned GraphRecord::symbol(node_kind kind, StringRef name, bool is_shared)
{
    return unique_node(kind, text(name), is_shared, 0);
}

unsigned GraphRecord::file_text(const DIFile *file)
{
    auto [row, is_new] = file_rows.try_emplace(file, 0);
    if (is_new && file) {
        SmallString<256> path(file->getFilename());
        if (!sys::path::is_absolute(path)) {
            path = file->getDirectory();
            sys::path::append(path, file->getFilename());
        }
        sys::path::remove_dots(path, /*remove_dot_dot=*/true);
        row->second = text(path);
    }
    return row->second;
}

unsigned GraphRecord::function_text(StringRef linker_name)
{
    auto [row, is_new] = function_rows.try_emplace(linker_name, 0);
    if (is_new) {
        std::string name = qualified_name(linker_name.str());
        row->second = text(name.empty() ? linker_name : StringRef(name));
    }
    return row->second;
}

unsigned GraphRecord::place(const DILocation *location, const Function &function)
{
    const DISubprogram *owner =
        location ? location->getScope()->getSubprogram() : function.getSubprogram();
    if (!owner)
        return unique_node(NODE_PLACE, text(function.getParent()->getSourceFileName()), 0,
                           function_text(function.getName()));
    StringRef name = owner->getLinkageName().empty() ? owner->getName() : owner->getLinkageName();
    return unique_node(NODE_PLACE, file_text(location ? location->getFile() : owner->getFile()),
                       location ? location->getLine() : 0, function_text(name));
}

void GraphRecord::add_link(link_kind kind, unsigned from, unsigned to, unsigned detail)
{
    links.add({ kind, from, to, detail });
}

void GraphRecord::add_way(ArrayRef<uint64_t> row)
{
    ways.add(row);
}

/* Only assembly can make a section that is not loaded, and that --gc-sections leaves alone. */
void GraphRecord::write(Module &module, const Chunks &chunks) const
{
    Table ids;
    for (const auto &[variable, row] : chunk_rows)
        ids.add(chunks.id_of(variable));
    std::string tables = texts.with_count() + ids.with_count() + nodes.with_count() +
                         links.with_count() + ways.with_count();

    std::string assembly = ".pushsection " GRAPH_SECTION ",\"\",%progbits\n.ascii \"";
    for (unsigned char byte : encoded({ GRAPH_VERSION, tables.size() }) + tables)
        assembly += { '\\', hexdigit(byte >> 6), hexdigit(byte >> 3 & 7), hexdigit(byte & 7) };
    module.appendModuleInlineAsm(assembly + "\"\n.popsection");
}

} // namespace mobfuzz
