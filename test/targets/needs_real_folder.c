/* Does its work only on a file outside /dev. */
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 2 || !strncmp(argv[1], "/dev/", strlen("/dev/")))
        return 1;
    return fgetc(fopen(argv[1], "r")) == '!' ? puts("found") < 0 : 0;
}
