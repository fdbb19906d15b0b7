/* Compares its argument with a constant through each of libc's functions, and prints the results.
 * Build it with -O0 -fno-builtin. */
#define _GNU_SOURCE 1
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static long offset(const char *found, const char *text)
{
    return found ? found - text : -1;
}

int main(int argc, char **argv)
{
    char text[64] = "";
    if (argc != 2 || chdir("/") != 0)
        return 1;
    snprintf(text, sizeof text, "%s", argv[1]);

    printf("%d %d %d %d %d %ld %ld %d %d\n", sign(strcmp(text, "first")),
           sign(strncmp("second, cut", text, 6)), sign(strcasecmp(text, "Third")),
           sign(strncasecmp(text, "Fourth", 40)), sign(memcmp(text, "a\0\"\\\xff", 5)),
           offset(strstr(text, "sixth"), text), offset(strcasestr(text, "Seventh"), text),
           sign(strcmp(text, "no")), sign(strcmp(text, "much too long to be worth a token")));
    return 0;
}
