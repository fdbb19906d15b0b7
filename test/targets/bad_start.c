/* Fails before main in the way that FAILURE names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void before_main(void)
{
    const char *failure = getenv("FAILURE");
    if (!failure)
        return;
    fprintf(stderr, "first words\nno licence for \033[2J%s\n", failure);
    if (!strcmp(failure, "exit"))
        exit(3);
    if (!strcmp(failure, "abort"))
        abort();
    if (!strcmp(failure, "once") && unlink("first-start") == 0)
        abort();
    while (!strcmp(failure, "wait"))
        pause();
}

int main(void)
{
    return 0;
}
