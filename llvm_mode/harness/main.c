/* The main function that -fsanitize=fuzzer links. It is an archive member by itself, so that a
 * harness can bring its own. libFuzzingEngine.a has it with ALWAYS_LIBFUZZER. */
#include "llvm_mode/harness/driver.h"

#ifndef ALWAYS_LIBFUZZER
#define ALWAYS_LIBFUZZER false
#endif

test_function LLVMFuzzerTestOneInput;

int main(int argc, char **argv)
{
    return __mobfuzz_drive(&argc, &argv, LLVMFuzzerTestOneInput, ALWAYS_LIBFUZZER);
}
