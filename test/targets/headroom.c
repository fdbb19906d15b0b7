/* Faults that need many bytes to move together, with no branch or comparison on the way. The first
 * argument chooses one, and the second names the input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

/* The bytes sum to 8160 at most, and to about 4100 by chance. Each is masked in its own way, so
 * that no run of equal bytes does better. */
enum { INPUT_BYTES = 32, SIZE = 5760 };

static volatile int sink;
static volatile size_t block_size = SIZE;
static void *(*volatile allocate)(size_t size) = malloc;
char global[SIZE];
char source[2 * SIZE];
struct record {
    int tag;
    char field[SIZE];
} record;

static APART void put(char *bytes, unsigned index)
{
    ((volatile char *)bytes)[index] = 1;
}

static APART void index_local(unsigned sum)
{
    volatile char local[SIZE];
    local[sum] = 1;
}

static APART void index_global(unsigned sum)
{
    global[sum] = 1;
}

static APART void set_field(struct record *any, unsigned sum)
{
    any->field[sum] = 1;
}

static APART void index_field(unsigned sum)
{
    struct record *volatile any = &record;
    set_field(any, sum);
}

static APART void index_handed_on(unsigned sum)
{
    char local[SIZE];
    put(local, sum);
}

static APART void index_heap(unsigned sum)
{
    char *block = malloc(block_size);
    put(block + 100, sum);
    free(block);
}

static APART void index_hooked_heap(unsigned sum)
{
    char *block = allocate(SIZE);
    put(block, sum);
    free(block);
}

static APART void copy_bytes(unsigned sum)
{
    char *volatile block = malloc(block_size);
    memcpy(block, source, sum);
    free(block);
}

static APART void copy_text(unsigned sum)
{
    memset(source, 'x', sizeof source - 1);
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.strcpy): the fault to be found */
    strcpy(global, source + sizeof source - 1 - sum);
}

static APART void divide(unsigned sum)
{
    sink = 1000000 / (int)(sum / 16 - SIZE / 16);
}

/* Each volatile keeps UBSan's check from becoming a comparison with a constant. */
static APART void add(unsigned sum)
{
    volatile int half = (int)(sum * ((1u << 30) / SIZE));
    sink = half + half;
}

static APART void multiply(unsigned sum)
{
    static volatile int factor = 0x7fffffff / SIZE;
    sink = factor * (int)sum;
}

/* The test sets a memory limit under 2^27 bytes. */
static APART void allocate_much(unsigned sum)
{
    char *block = malloc((size_t)1 << (sum * 27 / SIZE));
    *(volatile char *)block = 1;
    free(block);
}

static APART void walk(unsigned sum)
{
    char *block = malloc(block_size);
    for (volatile char *next = block; sum-- > 0;)
        *next++ = 1;
    free(block);
}

static APART void index_variable_array(unsigned sum)
{
    volatile char local[block_size];
    local[sum] = 1;
}

static const struct {
    const char *name;
    void (*run)(unsigned sum);
} scenes[] = {
    { "local", index_local }, { "global", index_global },
    { "field", index_field }, { "handed", index_handed_on },
    { "heap", index_heap },   { "hooked", index_hooked_heap },
    { "copy", copy_bytes },   { "text", copy_text },
    { "divisor", divide },    { "sum", add },
    { "product", multiply },  { "allocation", allocate_much },
    { "walk", walk },         { "variable", index_variable_array },
};

int main(int argc, char **argv)
{
    unsigned char input[INPUT_BYTES];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file || fread(input, sizeof input, 1, file) != 1)
        return 2;
    fclose(file);

    unsigned sum = 0;
    for (unsigned i = 0; i < INPUT_BYTES; i++)
        sum += input[i] ^ (unsigned char)(i * 167 + 13);
    for (unsigned i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run(sum);
    return 0;
}
