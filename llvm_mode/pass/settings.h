/* What the user asked the pass for. clang cannot hand options to a plug-in on every version, so
 * the compiler commands put them in the environment. */
#ifndef MOBFUZZ_PASS_SETTINGS_H
#define MOBFUZZ_PASS_SETTINGS_H

#include <memory>
#include <optional>

#include <llvm/Support/SpecialCaseList.h>

#include "llvm_mode/pass/name_list.h"

namespace mobfuzz
{

struct Settings {
    /* MOBFUZZ_COUNTERS */
    bool work = true;
    bool stack = true;
    bool cmp = true;
    bool headroom = true;

    bool counts_all_blocks = false;  /* MOBFUZZ_ALL_BLOCKS */
    unsigned edge_percent = 100;     /* AFL_INST_RATIO */
    std::optional<NameList> allowed; /* AFL_LLVM_ALLOWLIST */
    std::optional<NameList> denied;  /* AFL_LLVM_DENYLIST */

    /* -fsanitize-coverage-allowlist and -ignorelist; null if not given */
    std::unique_ptr<llvm::SpecialCaseList> clang_allowed;
    std::unique_ptr<llvm::SpecialCaseList> clang_ignored;
};

/* An empty variable counts as unset. An error names the variable, the cause and the remedy. */
llvm::Expected<Settings> read_settings();

} // namespace mobfuzz

#endif
