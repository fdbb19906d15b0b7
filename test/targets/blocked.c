/* Code behind one obstacle of each kind. Tests find the branches by the comments on their lines. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_FUNCTION __attribute__((noinline))

int is_verbose;
int is_quiet;
int is_signed;
volatile int sink;

OWN_FUNCTION static void print_fields(const uint8_t *input)
{
    sink += input[0];
    sink += input[1];
    sink += input[2];
    sink += input[3];
    sink += input[4];
    sink += input[5];
    sink += input[6];
    sink += input[7];
}

OWN_FUNCTION static void print_trailer(const uint8_t *input)
{
    sink += input[8];
}

static void (*volatile const printers[])(const uint8_t *) = { print_fields, print_trailer };

OWN_FUNCTION static void print_all(const uint8_t *input)
{
    printers[input[0] % 2](input);
}

OWN_FUNCTION static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    uint32_t sum = 0;
    while (size-- > 0)
        sum = (sum ^ *bytes++) * 16777619u;
    return sum;
}

void parse(const uint8_t *input, int is_strict);

OWN_FUNCTION void parse(const uint8_t *input, int is_strict)
{
    if (is_verbose) /* option */
        print_all(input);
    if (checksum(input + 4, 4) == 0x5eedf00d) { /* checksum */
        is_signed = 1;
        puts("signed");
    }
    if (strcmp((const char *)input + 8, "<b>key") == 0) /* keyword */
        puts("keyword");
    if (is_signed) /* state */
        puts("trusted");
    if (is_strict) /* parameter */
        puts("strict");
    if (!is_quiet) /* given option */
        puts("done");
    if (input[0] == '!') /* crash */
        abort();
    if (is_verbose) /* same code */
        print_all(input);
}

int main(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "qv")) != -1;) {
        if (option == 'v')
            is_verbose = 1;
        if (option == 'q')
            is_quiet = 1;
    }
    if (getenv("BLOCKED_TRACE")) /* variable */
        puts("tracing");

    uint8_t input[32] = { 0 };
    if (read(STDIN_FILENO, input, sizeof input - 1) > 0)
        parse(input, 0);
    return 0;
}
