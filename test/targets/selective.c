/* Each byte of the input is a command: a capital calls a coverage macro, and a small letter or a
 * digit takes a branch of its own. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__AFL_COVERAGE();
#ifdef START_OFF
__AFL_COVERAGE_START_OFF();
#endif

void __afl_coverage_interesting(unsigned char value, unsigned id);

static void obey(char command)
{
    if (command == 'N')
        __AFL_COVERAGE_ON();
    else if (command == 'F')
        __AFL_COVERAGE_OFF();
    else if (command == 'D')
        __AFL_COVERAGE_DISCARD();
    else if (command == 'S')
        __AFL_COVERAGE_SKIP();
    else if (command == 'a')
        puts("a");
    else if (command == 'b')
        fflush(stdout);
    else if (command == '!')
        abort();
    else if (command >= '0' && command <= '9')
        __afl_coverage_interesting((unsigned char)(command - '0'), 0);
}

int main(void)
{
    char input[16];
#ifdef PERSISTENT
    while (__AFL_LOOP(100))
#endif
    {
        ssize_t size = read(STDIN_FILENO, input, sizeof input);
        for (ssize_t i = 0; i < size; i++)
            obey(input[i]);
    }
    return 0;
}
