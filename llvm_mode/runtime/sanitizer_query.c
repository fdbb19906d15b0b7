/* Answers the fuzzer's question about built-in sanitizer options. */
#include "protocol/sanitizer_query.h"
#include "llvm_mode/runtime/entry.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "llvm_mode/runtime/election.h"
#include "protocol/syscall.h"

typedef const char *text_source(void);
extern text_source __asan_default_options __attribute__((weak));
extern text_source __ubsan_default_options __attribute__((weak));
extern text_source __lsan_default_options __attribute__((weak));
extern text_source __lsan_default_suppressions __attribute__((weak));
extern void __asan_init(void) __attribute__((weak));

/* The compiler command defines this in a link with -fsanitize=leak. */
extern const char __mobfuzz_linked_for_leaks[] __attribute__((weak, visibility("hidden")));

static const char *text_of(text_source *source)
{
    const char *text = source ? source() : NULL;
    return text ? text : "";
}

static void tell(const char *text)
{
    sys_call(SYS_write, STDOUT_FILENO, text, strlen(text));
    sys_call(SYS_write, STDOUT_FILENO, ":", 1);
}

/* The first priority that is not reserved, so that the program's own constructors do not run. */
__attribute__((constructor(101))) static void answer_query(void)
{
    /* A library's copy runs first, but cannot see how the program was linked. */
    if (!getenv(SANITIZER_QUERY_VARIABLE) || process_runtime() != &own_runtime)
        return;
    tell(SANITIZER_ANSWER_MARK);
    if (IS_DEFINED_BY_LINK(__mobfuzz_linked_for_leaks))
        tell("detect_leaks=1");
    if (__asan_init) {
        tell(text_of(__asan_default_options));
        tell(text_of(__ubsan_default_options));
    }
    tell(text_of(__lsan_default_options));
    sys_exit(*text_of(__lsan_default_suppressions) ? SANITIZER_ANSWER_SUPPRESSES
                                                   : SANITIZER_ANSWER_PLAIN);
}
