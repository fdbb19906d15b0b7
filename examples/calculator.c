/* A calculator with four planted bugs, for `make demo`. It reads a file of lines such as
 *
 *     (1 + 2) * square(4)
 *     forget
 *
 * and prints each result. `last` is the latest result, and `forget` takes that back. */
#include <assert.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE    4096
#define MAX_RESULTS 64
#define MAX_TERMS   4096

typedef unsigned long number;

struct calculator {
    const char *next; /* the first character not yet read */
    number results[MAX_RESULTS];
    size_t result_count;
};

struct function {
    const char *name;
    number (*apply)(number);
};

static number square(number value)
{
    return value * value;
}

/* Bug: cube was announced but never written, so calling it jumps to address 0. */
static const struct function functions[] = { { "square", square }, { "cube", NULL } };

static bool accept(struct calculator *calculator, const char *word)
{
    while (*calculator->next == ' ')
        calculator->next++;
    if (strncmp(calculator->next, word, strlen(word)) != 0)
        return false;
    calculator->next += strlen(word);
    return true;
}

static number read_sum(struct calculator *calculator);

static number read_value(struct calculator *calculator)
{
    if (accept(calculator, "(")) {
        /* Bug: nothing limits the nesting, and each level takes 32 KiB of the stack. */
        number value = read_sum(calculator);
        accept(calculator, ")");
        return value;
    }
    if (accept(calculator, "last") && calculator->result_count > 0)
        return calculator->results[calculator->result_count - 1];
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (accept(calculator, functions[i].name))
            return functions[i].apply(read_value(calculator));

    number value = 0;
    while (isdigit((unsigned char)*calculator->next))
        value = value * 10 + (number)(*calculator->next++ - '0');
    return value;
}

static number read_product(struct calculator *calculator)
{
    number product = read_value(calculator);
    for (;;) {
        if (accept(calculator, "*")) {
            product *= read_value(calculator);
        } else if (accept(calculator, "/")) {
            number divisor = read_value(calculator);
            product = divisor ? product / divisor : 0;
        } else if (accept(calculator, "%")) {
            /* Bug: this divisor may be 0 too. NOLINTNEXTLINE(clang-analyzer-core.DivideZero) */
            product %= read_value(calculator);
        } else {
            return product;
        }
    }
}

static number read_sum(struct calculator *calculator)
{
    number terms[MAX_TERMS];
    size_t count = 0;
    do
        terms[count++] = read_product(calculator);
    while (count < MAX_TERMS && accept(calculator, "+"));

    number sum = 0;
    while (count > 0)
        sum += terms[--count];
    return sum;
}

static void forget_result(struct calculator *calculator)
{
    /* Bug: this holds only if the user never forgets more than there is. */
    assert(calculator->result_count > 0);
    calculator->result_count--;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return EXIT_FAILURE;
    }
    struct calculator calculator = { 0 };
    char line[MAX_LINE];
    while (calculator.result_count < MAX_RESULTS && fgets(line, sizeof line, file)) {
        calculator.next = line;
        if (accept(&calculator, "forget")) {
            forget_result(&calculator);
        } else {
            number result = read_sum(&calculator);
            calculator.results[calculator.result_count++] = result;
            printf("%lu\n", result);
        }
    }
    fclose(file);
    return EXIT_SUCCESS;
}
