/* Its input is a digit and a kind of memory error. After 1 it makes that error, and after 0 it
 * stops just short of it. It adds its process id to the file in argv[2]. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALL 40
#define LARGE (3 << 20)

static volatile char global[SMALL];
static char *volatile block;

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the errors are the point
static void use_block(size_t size, size_t excess, int early_frees)
{
    block = malloc(size);
    if (early_frees)
        free(block);
    block[size - 1 + excess] = 1;
}

static void obey(const char *kind, int is_wrong)
{
    volatile char local[SMALL];
    if (!strcmp(kind, "stack"))
        local[SMALL - 1 + is_wrong] = 1;
    if (!strcmp(kind, "global"))
        global[SMALL - 1 + is_wrong] = 1;
    if (!strcmp(kind, "heap"))
        use_block(SMALL, is_wrong, 0);
    if (!strcmp(kind, "large"))
        use_block(LARGE, is_wrong, 0);
    if (!strcmp(kind, "after-free"))
        use_block(SMALL, 0, is_wrong), free(block);
    if (!strcmp(kind, "large-after-free"))
        use_block(LARGE, 0, is_wrong), free(block);
    if (!strcmp(kind, "double-free")) {
        use_block(SMALL, 0, 0);
        for (int frees = 0; frees <= is_wrong; frees++)
            free(block);
    }
    (void)local;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

int main(int argc, char **argv)
{
    char deed[64] = "";
    FILE *input = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!input || !fgets(deed, sizeof deed, input))
        abort();
    FILE *log = fopen(argv[2], "a");
    fprintf(log, "%d\n", getpid());
    fclose(log);

    obey(deed + 1, deed[0] == '1');

    /* Leaves with a frame still live, whose red zones a reset must clear. */
    _exit(0);
}
