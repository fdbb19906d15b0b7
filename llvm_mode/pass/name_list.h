/* An allow or deny list in AFL++'s format: a shell pattern per line, and # for comments.
 *
 *     src: lib/parse*.c     source files, by the last parts of their paths
 *     fun: read_*           functions, by linker name or by C++ name without parameters
 *     main.c                a source file too */
#ifndef MOBFUZZ_PASS_NAME_LIST_H
#define MOBFUZZ_PASS_NAME_LIST_H

#include <string>
#include <vector>

#include <llvm/Support/Error.h>

namespace llvm
{
class Function;
}

namespace mobfuzz
{

/* Such as "json::Reader::parse". Empty for a C function. */
std::string qualified_name(const std::string &linker_name);

class NameList
{
public:
    /* An error names the file and, where there is one, the line. */
    static llvm::Expected<NameList> load(llvm::StringRef path);

    bool empty() const;

    /* True if any line names the function, the file being compiled or, given debug information,
     * the header that defines the function. */
    bool matches(const llvm::Function &function) const;

private:
    /* Returns what is wrong with the line, or nullptr. */
    const char *add_line(llvm::StringRef line);
    bool matches_file(llvm::StringRef folder, llvm::StringRef file) const;

    std::vector<std::string> file_patterns;
    std::vector<std::string> function_patterns;
};

} // namespace mobfuzz

#endif
