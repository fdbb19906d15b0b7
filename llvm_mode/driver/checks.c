#include "llvm_mode/driver/checks.h"

#include <stdio.h>

#include "base/log.h"

static bool check_sanitizers(const struct compiler_settings *settings, struct error *err)
{
    const char *headline = "Conflicting compiler settings";
    if (settings->asan + settings->msan + settings->tsan > 1) {
        error_set(err, headline,
                  "no two of AFL_USE_ASAN, AFL_USE_MSAN and AFL_USE_TSAN work together");
        return error_remedy(err, "make one build for each");
    }
    if (settings->harden && (settings->asan || settings->msan)) {
        error_set(err, headline, "AFL_HARDEN would hide faults from the sanitizer");
        return error_remedy(err, "unset AFL_HARDEN");
    }
    return true;
}

/* The first setting in use that only the LLVM pass can carry out, or NULL. */
static const char *setting_for_pass(const struct compiler_settings *settings)
{
    if (settings->allow_list)
        return "AFL_LLVM_ALLOWLIST";
    if (settings->deny_list)
        return "AFL_LLVM_DENYLIST";
    if (settings->clang_allow_lists.count + settings->clang_ignore_lists.count > 0)
        return "A coverage list";
    if (settings->counts_all_blocks)
        return "MOBFUZZ_ALL_BLOCKS";
    if (settings->counters)
        return "MOBFUZZ_COUNTERS";
    return settings->instrument_percent != 100 ? "AFL_INST_RATIO" : NULL;
}

bool checks_refuse_conflicts(const struct request *request,
                             const struct compiler_settings *settings,
                             const struct toolchain *toolchain, struct error *err)
{
    if (request->narrow_flag && !request->only_preprocess) {
        error_set(err, "Only 64-bit targets are supported", "the runtime has no build for %s",
                  request->narrow_flag);
        return error_remedy(err, "leave out %s", request->narrow_flag);
    }
    if (toolchain->is_gcc && (settings->msan || settings->cfisan)) {
        error_set(err, "GCC lacks this sanitizer", "%s needs clang",
                  settings->msan ? "AFL_USE_MSAN" : "AFL_USE_CFISAN");
        return error_remedy(err, "build with afl-clang-fast");
    }
    return check_sanitizers(settings, err);
}

void checks_print_notices(const struct request *request, const struct compiler_settings *settings,
                          const struct toolchain *toolchain)
{
    if (!request->links || request->is_probe)
        return;
    const char *unused = toolchain->is_gcc ? setting_for_pass(settings) : NULL;
    if (unused)
        log_warning("%s needs afl-clang-fast: GCC instruments everything.", unused);
    if (settings->family && !settings->quiet &&
        !toolchain_is_of_family(toolchain, settings->family))
        log_warning("AFL_CC_COMPILER=%s has no effect: this command runs %s. afl-cc and afl-c++ "
                    "take LLVM or GCC.",
                    settings->family, toolchain->compiler);
    if (settings->notices && !settings->quiet)
        fputs(settings->notices, stderr);
}
