/* Runs a harness once, on the file that its argument names, for builds without a fuzzer. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    static uint8_t data[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    size_t size = fread(data, 1, sizeof data, file);
    fclose(file);

    /* In a block of its own size, so that a sanitizer sees a read past its end. */
    uint8_t *exact = malloc(size);
    if (!exact)
        return 2;
    memcpy(exact, data, size);
    int status = LLVMFuzzerTestOneInput(exact, size);
    free(exact);
    return status;
}
