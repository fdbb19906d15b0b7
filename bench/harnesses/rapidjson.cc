// Parses a document with RapidJSON's default parser, which recurses without a limit.
#include "harness.h"

#include <rapidjson/document.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rapidjson::Document document;
    document.Parse(reinterpret_cast<const char *>(data), size);
    return 0;
}
