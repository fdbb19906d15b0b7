/* Where a program's fork server starts, unless the program names another place. */
#include <stdlib.h>

#include "llvm_mode/runtime/election.h"
#include "protocol/afl.h"

/* The runtime is the last input of a link, so this follows the program's own constructors. */
__attribute__((constructor)) static void before_main(void)
{
    if (process_runtime() == &own_runtime && !getenv(AFL_DEFERRED_VARIABLE))
        own_runtime.start_deferred((uintptr_t)__builtin_frame_address(0));
}
