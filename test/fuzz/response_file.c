/* A compiler's @file, which may name itself, and the command line that it stands for. */
#include "llvm_mode/driver/request.h"
#include "test/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_harmless_text(data, size);
    put_file("r", text, size);
    struct arguments arguments = { 0 };
    arguments_add_expanded(&arguments, "@r");
    struct request request = request_from_command_line(&arguments);
    require(request.arguments.count <= arguments.count);
    arguments_free(&request.arguments);
    arguments_free(&arguments);
    free(text);
    return 0;
}
