#include "llvm_mode/pass/name_list.h"

#include <cstdlib>
#include <fnmatch.h>

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace mobfuzz
{

static std::string as_utf8(StringRef contents)
{
    ArrayRef<char> bytes(contents.data(), contents.size());
    std::string converted;
    if (hasUTF16ByteOrderMark(bytes) && bytes.size() % 2 == 0 &&
        convertUTF16ToUTF8String(bytes, converted))
        return converted;
    contents.consume_front("\xef\xbb\xbf");
    return contents.str();
}

/* Removes the first line from text, whether it ends in LF, CRLF, CR or nothing. */
static StringRef take_line(StringRef &text)
{
    StringRef line = text.take_front(text.find_first_of("\r\n"));
    text = text.drop_front(line.size());
    text.consume_front("\r");
    text.consume_front("\n");
    return line;
}

Expected<NameList> NameList::load(StringRef path)
{
    auto file = MemoryBuffer::getFile(path);
    if (!file)
        return createStringError(file.getError(),
                                 "cannot read " + path + ": " + file.getError().message() +
                                     "; give an absolute path, since builds change folder");
    NameList list;
    std::string text = as_utf8((*file)->getBuffer());
    StringRef rest = text;
    for (unsigned number = 1; !rest.empty(); number++) {
        if (const char *problem = list.add_line(take_line(rest)))
            return createStringError(inconvertibleErrorCode(),
                                     path + ":" + Twine(number) + ": " + problem +
                                         "; write 'src: FILE' or 'fun: FUNCTION'");
    }
    return list;
}

const char *NameList::add_line(StringRef line)
{
    if (line.contains('\0'))
        return "this is not text";
    line = line.split('#').first.trim();
    if (line.empty())
        return nullptr;

    std::string kind = "src";
    StringRef pattern = line;
    if (line.contains(':')) {
        kind = line.split(':').first.trim().lower();
        pattern = line.split(':').second.trim();
    }
    if (pattern.empty())
        return "nothing follows the colon";

    if (kind == "fun" || kind == "function")
        function_patterns.push_back(pattern.str());
    else if (kind == "src" || kind == "source")
        file_patterns.push_back(sys::path::remove_leading_dotslash(pattern).str());
    else
        return "unknown word before the colon";
    return nullptr;
}

bool NameList::empty() const
{
    return file_patterns.empty() && function_patterns.empty();
}

static bool any_matches(const std::vector<std::string> &patterns, StringRef name)
{
    std::string text = name.str();
    return any_of(patterns, [&](const std::string &pattern) {
        return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
    });
}

std::string qualified_name(const std::string &linker_name)
{
    ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(linker_name.c_str()))
        return "";
    char *text = demangler.getFunctionName(nullptr, nullptr);
    std::string name = text ? text : "";
    std::free(text);
    return name;
}

bool NameList::matches_file(StringRef folder, StringRef file) const
{
    if (any_matches(file_patterns, file))
        return true;

    SmallString<256> path(sys::path::is_absolute(file) ? "" : folder);
    sys::path::append(path, file);
    sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    for (StringRef tail = path; !tail.empty(); tail = tail.split('/').second) {
        if (any_matches(file_patterns, tail))
            return true;
    }
    return false;
}

bool NameList::matches(const Function &function) const
{
    std::string name = function.getName().str();
    if (any_matches(function_patterns, name) ||
        any_matches(function_patterns, qualified_name(name)))
        return true;

    const DISubprogram *definition = function.getSubprogram();
    if (definition && matches_file(definition->getDirectory(), definition->getFilename()))
        return true;

    SmallString<256> folder;
    if (sys::fs::current_path(folder))
        folder.clear();
    return matches_file(folder, function.getParent()->getSourceFileName());
}

} // namespace mobfuzz
