#include "llvm_mode/driver/macros.h"

/* One text serves C and C++, in any namespace, because each declaration gives its linker name. */
#define LINKED_AS(name) " __asm__(\"" name "\")"

/* An asm statement that takes the string's address keeps it through every optimisation. The string
 * is written in halves, so that debug information that records macros holds no signature. */
#define EMBED_SIGNATURE(ending)                                                                    \
    "__asm__ __volatile__(\"\" : : \"r\"(\"##SIG_AFL_\" \"" ending "##\"));"

#define PRAGMA(text) " _Pragma(\"GCC diagnostic " text "\") "
#define IGNORE(name) PRAGMA("ignored \\\"-W" name "\\\"")

/* clang-format off */

/* Our declarations must build under any warnings. GCC has no name for all of them, and -Wpragmas is
 * its complaint about those that only C has. */
#define DEFINE_DECLARE(ignored) \
    "-D__AFL_DECLARE(declaration)=" PRAGMA("push") ignored "declaration;" PRAGMA("pop")

static const char clang_declare[] = DEFINE_DECLARE(IGNORE("everything"));
static const char gcc_declare[] = DEFINE_DECLARE(
    IGNORE("pragmas") IGNORE("nested-externs") IGNORE("redundant-decls") IGNORE("unused-function")
    IGNORE("unused-variable"));

static const char loop[] =
    "-D__AFL_LOOP(limit)=(__extension__({"
    "__AFL_DECLARE(int __afl_call_loop(unsigned)" LINKED_AS("__afl_persistent_loop") ")"
    EMBED_SIGNATURE("PERSISTENT")
    "__afl_call_loop(limit); }))";

static const char init[] =
    "-D__AFL_INIT()=do {"
    "__AFL_DECLARE(void __afl_call_init(void)" LINKED_AS("__afl_manual_init") ")"
    EMBED_SIGNATURE("DEFER_FORKSRV")
    "__afl_call_init(); } while (0)";

/* Harnesses write this with and without a semicolon. The closing __extension__ lets a spare one
 * pass under -pedantic. */
static const char fuzz_init[] =
    "-D__AFL_FUZZ_INIT()=__AFL_DECLARE("
    "extern int __afl_sharedmem_fuzzing" LINKED_AS("__afl_sharedmem_fuzzing") ";"
    "int __afl_sharedmem_fuzzing = 1;"
    "extern unsigned char *__afl_fuzz_ptr" LINKED_AS("__afl_fuzz_ptr") ";"
    "extern unsigned *__afl_fuzz_len" LINKED_AS("__afl_fuzz_len") ";"
    "unsigned __afl_call_read(unsigned char *, unsigned)" LINKED_AS("__mobfuzz_read_stdin") ";"
    "static unsigned char __afl_stdin_buffer[1 << 20])"
    "__extension__";

static const char testcase_buffer[] =
    "-D__AFL_FUZZ_TESTCASE_BUF=(__afl_fuzz_ptr ? __afl_fuzz_ptr : __afl_stdin_buffer)";

static const char testcase_length[] =
    "-D__AFL_FUZZ_TESTCASE_LEN=(__afl_fuzz_ptr ? *__afl_fuzz_len"
    " : __afl_call_read(__afl_stdin_buffer, sizeof __afl_stdin_buffer))";

#define COVERAGE_FUNCTION(name) \
    "void __afl_coverage_" name "(void)" LINKED_AS("__afl_coverage_" name)

/* The macros below need no declaration, but a program may call their functions itself. */
static const char coverage[] =
    "-D__AFL_COVERAGE()=__AFL_DECLARE(" COVERAGE_FUNCTION("on") ";" COVERAGE_FUNCTION("off") ";"
    COVERAGE_FUNCTION("discard") ";" COVERAGE_FUNCTION("skip") ")"
    "__extension__";

static const char coverage_start_off[] =
    "-D__AFL_COVERAGE_START_OFF()=__AFL_DECLARE("
    "void __afl_call_start_off(void)" LINKED_AS("__mobfuzz_coverage_start_off") ";"
    "__attribute__((__constructor__)) static void __afl_start_off(void) { __afl_call_start_off(); }"
    "void __afl_call_start_off(void))"
    "__extension__";

#define COVERAGE_MACRO(macro, name) \
    "-D__AFL_COVERAGE_" macro "()=(__extension__({" \
    "__AFL_DECLARE(void __afl_call_" name "(void)" LINKED_AS("__afl_coverage_" name) ")" \
    "__afl_call_" name "(); }))"

#define LSAN_CALL(name) "__AFL_DECLARE(int __afl_call_" name "(void)" LINKED_AS("__lsan_" name) ")"

static const char leak_check[] =
    "-D__AFL_LEAK_CHECK()=do {" LSAN_CALL("do_recoverable_leak_check")
    "if (__afl_call_do_recoverable_leak_check()) __builtin_abort(); } while (0)";

static const char leaks_off[] =
    "-D__AFL_LSAN_OFF()=do {" LSAN_CALL("disable") "__afl_call_disable(); } while (0)";

static const char leaks_on[] =
    "-D__AFL_LSAN_ON()=do {" LSAN_CALL("enable") "__afl_call_enable(); } while (0)";

/* clang-format on */

void macros_define(struct arguments *command, bool for_gcc)
{
    ARGUMENTS_ADD(command, "-D__MOBFUZZ__=1", "-D__AFL_COMPILER=1", "-D__AFL_HAVE_MANUAL_CONTROL=1",
                  "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION=1");
    ARGUMENTS_ADD(command, for_gcc ? gcc_declare : clang_declare, loop, init);
    ARGUMENTS_ADD(command, fuzz_init, testcase_buffer, testcase_length);
    ARGUMENTS_ADD(command, coverage, coverage_start_off, COVERAGE_MACRO("ON", "on"),
                  COVERAGE_MACRO("OFF", "off"), COVERAGE_MACRO("DISCARD", "discard"),
                  COVERAGE_MACRO("SKIP", "skip"));
}

void macros_define_leak_checks(struct arguments *command)
{
    ARGUMENTS_ADD(command, leak_check, leaks_off, leaks_on);
}
