/* Uses the heap in the way that its argument names. Exits 0 if all went as C promises. Build it
 * with -O0 -fno-builtin. */
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(clang-analyzer-*): the faults are the point. */

static volatile size_t ten = 10;
static char *volatile block;

static int use_properly(void)
{
    memcpy(block, "123456789", ten);
    char *grown = realloc(block, 9000);
    char *zeroed = calloc(ten, 1000);
    void *aligned = NULL;
    int failed = posix_memalign(&aligned, 8192, ten) != 0 || (uintptr_t)aligned % 8192 != 0 ||
                 strcmp(grown, "123456789") != 0 || zeroed[9999] != 0 ||
                 malloc_usable_size(grown) < 9000;
    free(aligned);
    free(aligned_alloc(64, 128));
    free(zeroed);
    free(grown);
    free(malloc(0));
    free(NULL);
    return failed;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    block = malloc(ten);
    if (strcmp(how, "fresh-byte") == 0)
        return (unsigned char)block[0];
    if (strcmp(how, "huge-calloc") == 0)
        return calloc(SIZE_MAX / 4, ten) != NULL;
    if (strcmp(how, "ten-megabytes") == 0)
        return malloc(ten << 20) == NULL;
    if (strcmp(how, "properly") == 0)
        return use_properly();

    if (strcmp(how, "overflow") == 0)
        block[ten] = 1;
    if (strcmp(how, "underflow") == 0)
        *(block - 1) ^= 1;
    if (strcmp(how, "stale") == 0 && realloc(block, ten))
        return block[0];
    free(block);
    if (strcmp(how, "after-free") == 0)
        block[0] = 1;
    if (strcmp(how, "double-free") == 0)
        free(block);
    return 0;
}

/* NOLINTEND(clang-analyzer-*) */
