/* A -x file, and the tokens that a binary offers. */
#include "mutate/dictionary_file.h"
#include "test/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dictionary dictionary = { 0 };
    struct error err;
    dictionary_parse(&dictionary, "input", data, size, 1, &err);
    dictionary_add_constants(&dictionary, data, size);
    for (size_t i = 0; i < dictionary.user.count; i++)
        require(dictionary.user.tokens[i].size >= 1 &&
                dictionary.user.tokens[i].size <= TOKEN_MAX_BYTES);
    dictionary_free(&dictionary);
    return 0;
}
