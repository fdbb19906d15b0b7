/* Tells reset from fork by the one thing that reset keeps, the process id. */
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argc;
    pid_t last = 0;
    FILE *memory = fopen(argv[1], "r");
    if (memory && fread(&last, sizeof last, 1, memory) == 1 && last == getpid())
        puts("seen before");

    last = getpid();
    fwrite(&last, sizeof last, 1, fopen(argv[1], "w"));
    return 0;
}
