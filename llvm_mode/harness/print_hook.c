/* The sanitizers' hook, for a harness that has none. This is a member of the archive by itself, so
 * that the linker leaves it out beside the harness's own. A weak hook would lose to the
 * sanitizer's, which is weak too and comes first. */
#include "llvm_mode/runtime/harness.h"

void __sanitizer_on_print(const char *text);

const char __mobfuzz_has_print_hook = 1;

void __sanitizer_on_print(const char *text)
{
    (void)text;
    __mobfuzz_on_print();
}
