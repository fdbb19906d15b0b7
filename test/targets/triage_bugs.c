/* Three functions that recurse through each other without limit, and a bug of its own behind each
 * command. With a second argument it works on a thread. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char input[1 << 20];
static const char *next = input;
static volatile int sink;

static void parse_list(void);

/* NOLINTBEGIN(clang-analyzer-core.NullDereference, clang-analyzer-unix.Malloc) */

__attribute__((noinline)) static void overflow_heap(void)
{
    char *name = malloc(4);
    memcpy(name, input, 5 + sink);
    sink = name[3] == 1;
    free(name);
}

__attribute__((noinline)) static void read_null(void)
{
    sink = *(volatile int *)(size_t)sink; /* the line of the fault */
}

__attribute__((noinline)) static void run_command(void)
{
    if (strncmp(next, "!abort", 6) == 0)
        abort();
    assert(strncmp(next, "!assert", 7) != 0);
    if (strncmp(next, "!null", 5) == 0)
        read_null();
    if (strncmp(next, "!heap", 5) == 0)
        overflow_heap();
    if (strncmp(next, "!once", 5) == 0 && unlink("once") == 0)
        abort();
}

/* NOLINTEND(clang-analyzer-core.NullDereference, clang-analyzer-unix.Malloc) */

__attribute__((noinline)) static void parse_group(void)
{
    volatile char frame[4096];
    frame[sink] = *next++;
    parse_list();
    sink = frame[0] == '(' ? 0 : sink;
}

__attribute__((noinline)) static void parse_item(void)
{
    if (*next == '(' || *next == '[')
        parse_group();
    else if (*next == '!')
        run_command();
    else if (*next >= '0' && *next <= '9')
        sink = 0;
    next += *next != '\0';
}

__attribute__((noinline)) static void parse_list(void)
{
    while (*next && *next != ')') {
        if (*next == '{')
            parse_group();
        else
            parse_item();
    }
}

static void *parse(void *unused)
{
    parse_list();
    return unused;
}

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
    if (fread(input, 1, sizeof input - 1, file) == 0)
        return 1;
    pthread_t thread;
    if (argc > 2)
        return pthread_create(&thread, NULL, parse, NULL) || pthread_join(thread, NULL);
    parse(NULL);
    return 0;
}
