/* A libFuzzer harness that prints its input's size. '!' aborts and '>' reads past the end. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argv;
    printf("initialised %d\n", *argc);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0 && data[0] == '!')
        abort();
    if (size > 0 && data[0] == '>')
        printf("%d\n", data[size]);
    printf("size %zu\n", size);
    return 0;
}
