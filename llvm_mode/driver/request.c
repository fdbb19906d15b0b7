#include "llvm_mode/driver/request.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

/* Options of clang and GCC whose value is the next argument, which is thus no input file. */
static const char options_with_value[] =
    "-o -x -A -B -D -F -G -I -L -T -U -e -l -u -z -MF -MJ -MQ -MT -Tbss -Tdata -Ttext "
    "-Xanalyzer -Xassembler -Xclang -Xlinker -Xpreprocessor -Xopenmp-target -arch -aux-info "
    "-cxx-isystem -dependency-dot -dependency-file -dumpbase -dumpbase-ext -dumpdir "
    "-fdebug-compilation-dir -idirafter -iframework -imacros -imultiarch -imultilib -include "
    "-include-pch -iprefix -iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix "
    "-iwithprefixbefore -iwithsysroot -mllvm -resource-dir -rpath -serialize-diagnostics -specs "
    "-target -working-directory -wrapper --config --define-macro --for-linker --include "
    "--include-directory --language --library-directory --output --param "
    "--serialize-diagnostics --std --sysroot --undefine-macro";

static const char preprocess_options[] = "-E -M -MM --preprocess --dependencies "
                                         "--user-dependencies";
static const char no_link_options[] = "-c -S -r -fsyntax-only -emit-ast --analyze --assemble "
                                      "--compile --emit-static-lib --precompile";
static const char partial_link_options[] = "-r -i -Ur --relocatable -relocatable";
static const char shared_link_options[] = "-shared --shared -Bshareable";

enum input_kind { INPUT_SOURCE, INPUT_HEADER, INPUT_MACRO_ASSEMBLY, INPUT_OTHER };

/* What is known part of the way through a command line. */
struct scan {
    struct request request;
    const char *language; /* from the last -x */
    bool has_link_input;
    bool stops_before_link;
};

static enum input_kind kind_from_language(const char *language)
{
    if (strstr(language, "-header"))
        return INPUT_HEADER;
    if (strcmp(language, "assembler-with-cpp") == 0)
        return INPUT_MACRO_ASSEMBLY;
    return strcmp(language, "assembler") == 0 ? INPUT_OTHER : INPUT_SOURCE;
}

static enum input_kind kind_from_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    const char *extension = dot ? dot + 1 : "";
    if (strcmp(path, "-") == 0 ||
        is_one_of(extension, "c i C cc CC cp cpp CPP cxx CXX c++ C++ ii cppm ccm cxxm pcm "
                             "m mi mm mii M ll bc"))
        return INPUT_SOURCE;
    if (is_one_of(extension, "h H hh hp hpp HPP hxx h++ tcc"))
        return INPUT_HEADER;
    return is_one_of(extension, "S sx") ? INPUT_MACRO_ASSEMBLY : INPUT_OTHER;
}

static bool is_runtime(const char *path)
{
    return is_one_of(path_name(path), "afl-llvm-rt.o afl-llvm-rt-shared.o");
}

/* It could not read our probes. */
static bool is_libfuzzer(const char *argument)
{
    const char *name = path_name(argument);
    if (argument[0] == '-')
        return is_one_of(argument, "-lFuzzer -lFuzzingEngine") ||
               starts_with(argument, "-lclang_rt.fuzzer");
    return strcmp(name, "libFuzzer.a") == 0 || starts_with(name, "libclang_rt.fuzzer");
}

static void note_input(struct scan *scan, const char *path)
{
    bool by_name = strcmp(scan->language, "none") == 0;
    enum input_kind kind = by_name ? kind_from_name(path) : kind_from_language(scan->language);
    scan->request.reads_source |= kind != INPUT_OTHER;
    scan->request.compiles |= kind == INPUT_SOURCE || kind == INPUT_HEADER;
    scan->request.names_runtime |= is_runtime(path);
    scan->request.names_harness |= is_one_of(path_name(path), "libAFLDriver.a libFuzzingEngine.a");
    scan->has_link_input |= kind != INPUT_HEADER;
}

static void note_linker_argument(struct scan *scan, const char *argument)
{
    scan->has_link_input = true;
    scan->stops_before_link |= is_one_of(argument, partial_link_options);
    scan->request.shared |= is_one_of(argument, shared_link_options);
    scan->request.names_runtime |= is_runtime(argument);
}

static void note_linker_list(struct scan *scan, const char *list)
{
    char *copy = text_copy(list);
    for (char *rest = copy; rest;)
        note_linker_argument(scan, strsep(&rest, ","));
    free(copy);
}

static void note_option_with_value(struct scan *scan, const char *option, const char *value)
{
    if (is_one_of(option, "-x --language"))
        scan->language = value;
    else if (is_one_of(option, "-Xlinker --for-linker"))
        note_linker_argument(scan, value);
    else if (strcmp(option, "-l") == 0)
        scan->has_link_input = true;
}

static void note_option(struct scan *scan, const char *option)
{
    struct request *request = &scan->request;
    request->only_preprocess |= is_one_of(option, preprocess_options);
    request->shared |= is_one_of(option, shared_link_options);
    request->without_libc |= is_one_of(option, "-nostdlib -nodefaultlibs -nolibc");
    request->sets_optimization |= starts_with(option, "-O") || starts_with(option, "--optimize");
    request->uses_libcxx |= strcmp(option, "-stdlib=libc++") == 0;
    scan->stops_before_link |= is_one_of(option, no_link_options);
    scan->has_link_input |= starts_with(option, "-l");

    if (starts_with(option, "-x"))
        scan->language = option + strlen("-x");
    else if (starts_with(option, "--language="))
        scan->language = option + strlen("--language=");
    else if (starts_with(option, "-Wl,"))
        note_linker_list(scan, option + strlen("-Wl,"));
    else if (is_one_of(option, "-m16 -m32 -mx32"))
        request->narrow_flag = option;
    else if (strcmp(option, "-m64") == 0)
        request->narrow_flag = NULL;
}

/* Keeps a -fsanitize= or -fno-sanitize= list without libFuzzer's items, unless none is left. */
static void keep_other_sanitizers(struct request *request, const char *option)
{
    bool enables = starts_with(option, "-fsanitize=");
    char *copy = text_copy(option);
    char *kept = memory_alloc(strlen(option) + 1, 1);
    char *rest = copy;
    char *end = stpcpy(kept, strsep(&rest, "="));
    char separator = '=';
    while (rest) {
        const char *name = strsep(&rest, ",");
        if (is_one_of(name, enables ? "fuzzer" : "fuzzer all"))
            request->wants_harness = enables;
        if (is_one_of(name, enables ? "leak" : "leak all"))
            request->wants_leaks = enables;
        if (is_one_of(name, "fuzzer fuzzer-no-link"))
            continue;
        *end++ = separator;
        end = stpcpy(end, name);
        separator = ',';
    }
    if (separator == ',')
        arguments_add(&request->arguments, kept);
    free(kept);
    free(copy);
}

static void keep(struct request *request, const char *argument)
{
    static const char *const probe_names[] = { "conftest", "cmTC_", "CMakeCCompilerId",
                                               "CMakeCXXCompilerId", "meson-private" };
    for (size_t i = 0; i < COUNT_OF(probe_names); i++)
        request->is_probe |= strstr(argument, probe_names[i]) != NULL;
    request->sets_fortify |= strstr(argument, "FORTIFY_SOURCE") != NULL;
    arguments_add(&request->arguments, argument);
}

/* Everything after "--" is an input. The marker is dropped, since our options follow. */
static void scan_trailing_inputs(struct scan *scan, char *const *inputs)
{
    for (; *inputs; inputs++) {
        bool looks_like_option = (*inputs)[0] == '-' && (*inputs)[1];
        char *path = text_format("%s%s", looks_like_option ? "./" : "", *inputs);
        note_input(scan, path);
        keep(&scan->request, path);
        free(path);
    }
}

/* False for a command line that we must add nothing to, as it ends before an option's value. */
static bool scan_arguments(struct scan *scan, const struct arguments *command_line)
{
    for (size_t i = 0; i < command_line->count; i++) {
        const char *argument = command_line->items[i];
        if (strcmp(argument, "--") == 0) {
            scan_trailing_inputs(scan, &command_line->items[i + 1]);
            break;
        }
        if (starts_with(argument, "-fsanitize=") || starts_with(argument, "-fno-sanitize=")) {
            keep_other_sanitizers(&scan->request, argument);
            continue;
        }
        if (is_libfuzzer(argument)) {
            scan->request.wants_libfuzzer = scan->has_link_input = true;
            continue;
        }
        keep(&scan->request, argument);
        if (is_one_of(argument, options_with_value)) {
            if (++i == command_line->count)
                return false;
            keep(&scan->request, command_line->items[i]);
            note_option_with_value(scan, argument, command_line->items[i]);
        } else if (argument[0] == '-' && argument[1]) {
            note_option(scan, argument);
        } else if (argument[0] != '@') { /* that is a response file that cannot be read */
            note_input(scan, argument);
        }
    }
    return true;
}

struct request request_from_command_line(const struct arguments *command_line)
{
    struct scan scan = { .language = "none" };
    bool is_internal = command_line->count > 0 && starts_with(command_line->items[0], "-cc1");
    if (!scan_arguments(&scan, command_line) || is_internal)
        return (struct request){ .arguments = scan.request.arguments };
    scan.request.links =
        scan.has_link_input && !scan.stops_before_link && !scan.request.only_preprocess;
    return scan.request;
}
