/* Usage: host [FILE [ARGUMENT...]]
 *
 * Writes its core limit and its arguments to FILE. Its input picks a way to crash. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void describe_start(char **argv)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_CORE, &limit);
    FILE *file = fopen(argv[1], "w");
    fprintf(file, "core=%ld\n", (long)limit.rlim_cur);
    for (char **word = argv + 2; *word; word++)
        fprintf(file, "[%s]\n", *word);
    fclose(file);
}

/* On x86-64, zeros are an instruction that writes to where the result register points. */
static void run_generated_code(void)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ((void (*)(int, ...))page)(0);
}

int main(int argc, char **argv)
{
    char input[16] = "";
    if (argc > 1)
        describe_start(argv);
    if (read(STDIN_FILENO, input, sizeof input - 1) < 0)
        return 1;
    if (input[0] == 'X')
        abort();
    if (input[0] == 'J')
        run_generated_code();
    return 0;
}
