#include "llvm_mode/driver/settings.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/options.h"

/* As in AFL, a variable is on whatever its value. */
static bool parse_presence(const struct option_value *value, struct error *err)
{
    (void)err;
    *(bool *)value->field = true;
    return true;
}

/* Builds repeat flags, as when CFLAGS and LDFLAGS meet on one command line. */
#define SETTING(field, parser)                                                                     \
    .offset = offsetof(struct compiler_settings, field), .parse = (parser), .repeatable = true
#define SWITCH(field) SETTING(field, parse_presence)

/* clang-format off */
static const struct option_spec fault_rows[] = {
    { .name = "mobfuzz-asan", .env = "AFL_USE_ASAN", SWITCH(asan),
      .help = "Catch bad memory accesses with AddressSanitizer." },
    { .name = "mobfuzz-msan", .env = "AFL_USE_MSAN", SWITCH(msan),
      .help = "Catch uses of uninitialised memory with MemorySanitizer." },
    { .name = "mobfuzz-ubsan", .env = "AFL_USE_UBSAN", SWITCH(ubsan),
      .help = "Crash on undefined behaviour." },
    { .name = "mobfuzz-tsan", .env = "AFL_USE_TSAN", SWITCH(tsan),
      .help = "Catch data races with ThreadSanitizer." },
    { .name = "mobfuzz-lsan", .env = "AFL_USE_LSAN", SWITCH(lsan),
      .help = "Catch memory leaks with LeakSanitizer." },
    { .name = "mobfuzz-cfisan", .env = "AFL_USE_CFISAN", SWITCH(cfisan),
      .help = "Crash on a call or a cast of the wrong type. This turns on link-time optimisation." },
    { .name = "mobfuzz-harden", .env = "AFL_HARDEN", SWITCH(harden),
      .help = "Add stack protectors and _FORTIFY_SOURCE, which cost little." },
};

static const struct option_spec instrumentation_rows[] = {
    { .env = "AFL_LLVM_WHITELIST", .arg = "file", SETTING(allow_list, parse_path),
      .help = "An old name of AFL_LLVM_ALLOWLIST." },
    { .env = "AFL_LLVM_INSTRUMENT_FILE", .arg = "file", SETTING(allow_list, parse_path),
      .help = "An old name of AFL_LLVM_ALLOWLIST." },
    { .env = "AFL_LLVM_BLOCKLIST", .arg = "file", SETTING(deny_list, parse_path),
      .help = "An old name of AFL_LLVM_DENYLIST." },
    { .name = "mobfuzz-allowlist", .env = "AFL_LLVM_ALLOWLIST", .arg = "file",
      SETTING(allow_list, parse_path),
      .help = "Instrument only the sources and functions in this list." },
    { .name = "mobfuzz-denylist", .env = "AFL_LLVM_DENYLIST", .arg = "file",
      SETTING(deny_list, parse_path),
      .help = "Leave out the sources and functions in this list." },
    { .name = "mobfuzz-coverage-allowlist", .arg = "file",
      SETTING(clang_allow_lists, parse_path_list),
      .help = "The same as clang's -fsanitize-coverage-allowlist, whose format differs from AFL's." },
    { .name = "mobfuzz-coverage-ignorelist", .arg = "file",
      SETTING(clang_ignore_lists, parse_path_list),
      .help = "The same as clang's -fsanitize-coverage-ignorelist." },
    { .name = "mobfuzz-inst-ratio", .env = "AFL_INST_RATIO", .arg = "percent", .max = 100,
      SETTING(instrument_percent, parse_u32),
      .help = "Count only this share of the edges." },
    { .name = "mobfuzz-counters", .env = "MOBFUZZ_COUNTERS", .arg = "list",
      SETTING(counters, parse_text),
      .help = "Besides edges, measure only these: any of work,stack,cmp,headroom, or none." },
    { .name = "mobfuzz-all-blocks", .env = "MOBFUZZ_ALL_BLOCKS", SWITCH(counts_all_blocks),
      .help = "Count every block, so that --aim can tell just where a crash was. It is slower." },
    { .name = "mobfuzz-no-builtin", .env = "AFL_NO_BUILTIN", SWITCH(no_builtin),
      .help = "Make GCC keep calls to strcmp and its kin, for libtokencap. clang always does." },
    { .name = "mobfuzz-dont-optimize", .env = "AFL_DONT_OPTIMIZE", SWITCH(dont_optimize),
      .help = "Do not add -g, nor -O3 to a command that has no -O." },
    { .name = "mobfuzz-libfuzzer", .env = "MOBFUZZ_LIBFUZZER", SWITCH(always_libfuzzer),
      .help = "With -fsanitize=fuzzer: behave as libFuzzer does even without one of its flags." },
    { .name = "mobfuzz-noopt", .env = "AFL_NOOPT", SWITCH(plain),
      .help = "Add nothing: be the plain compiler." },
};

static const struct option_spec tool_rows[] = {
    { .name = "mobfuzz-cc", .env = "AFL_CC", .arg = "program", SETTING(c_compiler, parse_path),
      .help = "The real C compiler." },
    { .name = "mobfuzz-cxx", .env = "AFL_CXX", .arg = "program", SETTING(cxx_compiler, parse_path),
      .help = "The real C++ compiler." },
    { .name = "mobfuzz-compiler", .env = "AFL_CC_COMPILER", .arg = "name",
      SETTING(family, parse_path),
      .help = "For afl-cc and afl-c++: GCC or GCC_PLUGIN for GCC, and LLVM, LTO or CLANG for clang." },
    { .name = "mobfuzz-path", .env = "AFL_PATH", .arg = "dir", SETTING(helper_folder, parse_path),
      .help = "Look here first for the pass and the runtime." },
    { .name = "mobfuzz-quiet", .env = "AFL_QUIET", SWITCH(quiet),
      .help = "Do not mention the variables that have no effect." },
    { .name = "mobfuzz-help", SWITCH(help),
      .help = "Print this text. -h, --help, -V and --version go to the real compiler." },
};

#define NOT_SPLIT  "comparisons are measured byte by byte without being split"
#define ONE_SCHEME "there is one kind of coverage: an exact counter for each edge"

static const struct option_spec accepted_rows[] = {
    { .env = "AFL_LLVM_CMPLOG", .notice = "every build measures comparisons" },
    { .env = "AFL_CMPLOG", .notice = "every build measures comparisons" },
    { .env = "AFL_LLVM_LAF_ALL", .notice = NOT_SPLIT },
    { .env = "AFL_LLVM_LAF_SPLIT_COMPARES", .notice = NOT_SPLIT },
    { .env = "AFL_LLVM_LAF_SPLIT_FLOATS", .notice = "floats are solved from their operands" },
    { .env = "AFL_LLVM_LAF_SPLIT_SWITCHES", .notice = NOT_SPLIT },
    { .env = "AFL_LLVM_LAF_TRANSFORM_COMPARES", .notice = NOT_SPLIT },
    { .env = "AFL_LLVM_INSTRUMENT", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_CALLER", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_CTX", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_NGRAM_SIZE", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_NOT_ZERO", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_SKIP_NEVERZERO", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_THREADSAFE_INST", .notice = ONE_SCHEME },
    { .env = "AFL_LLVM_DICT2FILE", .notice = "no dictionary is written" },
    { .env = "AFL_GCC_ALLOWLIST", .notice = "lists need afl-clang-fast and AFL_LLVM_ALLOWLIST" },
    { .env = "AFL_GCC_DENYLIST", .notice = "lists need afl-clang-fast and AFL_LLVM_DENYLIST" },
    { .env = "AFL_GCJ", .notice = "there is no compiler for Java" },
    { .env = "AFL_NO_X86", .notice = "it is for building AFL itself" },
    { .env = "AFL_TRACE_PC", .notice = ONE_SCHEME },
    { .env = "AFL_KEEP_ASSEMBLY", .notice = "assembly is never rewritten; -S shows it" },
};
/* clang-format on */

enum { TABLE_COUNT = 4 };

static struct command_spec describe(const char *name, struct option_table tables[TABLE_COUNT],
                                    struct compiler_settings *settings)
{
    tables[0] =
        (struct option_table){ "Finding faults", fault_rows, COUNT_OF(fault_rows), settings };
    tables[1] = (struct option_table){ "Instrumentation", instrumentation_rows,
                                       COUNT_OF(instrumentation_rows), settings };
    tables[2] = (struct option_table){ "Tools", tool_rows, COUNT_OF(tool_rows), settings };
    tables[3] = (struct option_table){ NULL, accepted_rows, COUNT_OF(accepted_rows), settings };
    return (struct command_spec){
        .name = name,
        .usage = "[compiler arguments] [--mobfuzz-NAME[=VALUE]...]",
        .summary = "Compiles and links as clang or GCC does, adding what afl-fuzz needs to see "
                   "inside a program. Use it as CC or CXX. A flag's value must follow an = sign.",
        .tables = tables,
        .table_count = TABLE_COUNT,
        .variable_prefix = "AFL_LLVM_",
    };
}

bool compiler_settings_read(struct compiler_settings *settings, const struct arguments *flags,
                            struct error *err)
{
    *settings = (struct compiler_settings){ .instrument_percent = 100 };
    struct option_table tables[TABLE_COUNT];
    struct command_spec command = describe(flags->items[0], tables, settings);

    /* The parser's notices are held back, as a probe may take any output for a failure. */
    size_t notices_size;
    FILE *notices = open_memstream(&settings->notices, &notices_size);
    if (notices)
        log_use_stream(notices);
    char *const *operands;
    enum options_result result =
        options_parse(&command, (int)flags->count, flags->items, &operands, err);
    log_use_stream(stderr);
    if (notices)
        fclose(notices);
    return result == OPTIONS_PARSED;
}

static void export_text(const char *name, const char *value)
{
    if (value)
        setenv(name, value, true);
}

static void export_paths(const char *name, const struct path_list *list)
{
    struct text_buffer lines = { 0 };
    for (size_t i = 0; i < list->count; i++)
        text_append(&lines, "%s\n", list->paths[i]);
    export_text(name, lines.text);
    free(lines.text);
}

void compiler_settings_export(const struct compiler_settings *settings)
{
    export_text("AFL_LLVM_ALLOWLIST", settings->allow_list);
    export_text("AFL_LLVM_DENYLIST", settings->deny_list);
    export_text("MOBFUZZ_COUNTERS", settings->counters);
    export_text("MOBFUZZ_ALL_BLOCKS", settings->counts_all_blocks ? "1" : "");
    export_paths("__MOBFUZZ_CLANG_ALLOW_LISTS", &settings->clang_allow_lists);
    export_paths("__MOBFUZZ_CLANG_IGNORE_LISTS", &settings->clang_ignore_lists);

    /* afl-gcc has always taken 0, for as few edges as can be. */
    char *percent = text_format("%u", MAX(settings->instrument_percent, 1u));
    export_text("AFL_INST_RATIO", percent);
    free(percent);
}

void compiler_settings_print_help(const char *command_name, const char *form, FILE *out)
{
    struct compiler_settings unused = { 0 };
    struct option_table tables[TABLE_COUNT];
    struct command_spec command = describe(command_name, tables, &unused);
    options_print(&command, form, out);
}
