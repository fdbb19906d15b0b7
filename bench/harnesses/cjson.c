/* Parses a document with cJSON and prints it again. */
#include "harness.h"

#include <cJSON.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cJSON *document = cJSON_ParseWithLength((const char *)data, size);
    if (document) {
        cJSON_free(cJSON_PrintUnformatted(document));
        cJSON_Delete(document);
    }
    return 0;
}
