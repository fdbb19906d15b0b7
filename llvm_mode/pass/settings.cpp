#include "llvm_mode/pass/settings.h"

#include <cstdlib>

#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace mobfuzz
{

static Error bad_setting(const char *variable, const Twine &problem)
{
    return createStringError(inconvertibleErrorCode(), Twine(variable) + ": " + problem);
}

static StringRef value_of(const char *variable)
{
    const char *value = std::getenv(variable);
    return value ? value : "";
}

static Error read_counters(const char *variable, Settings &settings)
{
    StringRef text = value_of(variable);
    if (text.empty())
        return Error::success();
    settings.work = settings.stack = settings.cmp = settings.headroom = false;
    if (text == "none")
        return Error::success();

    SmallVector<StringRef> names;
    text.split(names, ',');
    for (StringRef name : names) {
        if (name.trim() == "work")
            settings.work = true;
        else if (name.trim() == "stack")
            settings.stack = true;
        else if (name.trim() == "cmp")
            settings.cmp = true;
        else if (name.trim() == "headroom")
            settings.headroom = true;
        else
            return bad_setting(variable,
                               "there is no counter '" + name +
                                   "'; give a list from work,stack,cmp,headroom, or none");
    }
    return Error::success();
}

static Error read_percent(const char *variable, unsigned &percent)
{
    StringRef text = value_of(variable);
    if (!text.empty() && (text.trim().getAsInteger(10, percent) || percent < 1 || percent > 100))
        return bad_setting(variable, "'" + text + "' is not a whole number from 1 to 100");
    return Error::success();
}

static Error read_list(const char *variable, std::optional<NameList> &list)
{
    StringRef path = value_of(variable);
    if (path.empty())
        return Error::success();
    Expected<NameList> loaded = NameList::load(path);
    if (!loaded)
        return bad_setting(variable, toString(loaded.takeError()));
    list = std::move(*loaded);
    return Error::success();
}

/* The variable has a path on each line. */
static Error read_clang_lists(const char *variable, std::unique_ptr<SpecialCaseList> &list)
{
    SmallVector<StringRef> paths;
    value_of(variable).split(paths, '\n', -1, /*KeepEmpty=*/false);
    if (paths.empty())
        return Error::success();
    std::string problem;
    list =
        SpecialCaseList::create({ paths.begin(), paths.end() }, *vfs::getRealFileSystem(), problem);
    return list ? Error::success() : bad_setting("A coverage list", problem);
}

Expected<Settings> read_settings()
{
    Settings settings;
    settings.counts_all_blocks = !value_of("MOBFUZZ_ALL_BLOCKS").empty();
    if (Error error = read_counters("MOBFUZZ_COUNTERS", settings))
        return error;
    if (Error error = read_percent("AFL_INST_RATIO", settings.edge_percent))
        return error;
    if (Error error = read_list("AFL_LLVM_ALLOWLIST", settings.allowed))
        return error;
    if (Error error = read_list("AFL_LLVM_DENYLIST", settings.denied))
        return error;
    if (Error error = read_clang_lists("__MOBFUZZ_CLANG_ALLOW_LISTS", settings.clang_allowed))
        return error;
    if (Error error = read_clang_lists("__MOBFUZZ_CLANG_IGNORE_LISTS", settings.clang_ignored))
        return error;
    if (settings.allowed && settings.allowed->empty())
        return bad_setting("AFL_LLVM_ALLOWLIST",
                           "the list is empty, so nothing would be "
                           "instrumented; add a line such as 'src: parser.c'");
    return settings;
}

} // namespace mobfuzz
