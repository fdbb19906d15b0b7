/* One scene for each promise about the counters. Usage: pass_counters SCENE COUNT [TEXT] */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))

enum { SIDE_STACK_BYTES = 128 * 1024, LEVEL_BYTES = 100 };

static int count;
static char text[64];
static volatile int sink;
static jmp_buf landing;

static void keep(const void *memory)
{
    __asm__ volatile("" : : "r"(memory) : "memory");
}

NOINLINE static void descend(int levels, int then_jump)
{
    char frame[LEVEL_BYTES];
    if (levels > 0)
        descend(levels - 1, then_jump);
    else if (then_jump)
        longjmp(landing, 1);
    keep(frame);
}

NOINLINE static void recursion(void)
{
    descend(count, 0);
}

NOINLINE static void jumps(void)
{
    for (volatile int i = 0; i < count; i++) {
        if (!setjmp(landing))
            descend(10, 1);
    }
}

NOINLINE static void arrays(void)
{
    char array[count];
    char *block = alloca(count);
    memset(array, 1, count);
    memset(block, 2, count);
    keep(array);
    keep(block);
    printf("%d\n", array[count - 1] + block[count - 1]);
}

static void *recurse_in_thread(void *unused)
{
    recursion();
    return unused;
}

static void *arrays_in_thread(void *unused)
{
    arrays();
    return unused;
}

static void run_two_threads(void *(*start)(void *))
{
    pthread_t ids[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&ids[i], NULL, start, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(ids[i], NULL);
}

static void threads(void)
{
    run_two_threads(recurse_in_thread);
}

static void thread_arrays(void)
{
    run_two_threads(arrays_in_thread);
}

/* The stacks are neighbours, so depth from the wrong base would be far too great. */
static void coroutines(void)
{
    static char stacks[3][SIDE_STACK_BYTES];
    static ucontext_t caller, coroutine;
    for (int i = 2; i >= 0; i--) {
        getcontext(&coroutine);
        coroutine.uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof stacks[i] };
        coroutine.uc_link = &caller;
        makecontext(&coroutine, recursion, 0);
        swapcontext(&caller, &coroutine);
    }
}

static void recurse_in_handler(int number)
{
    (void)number;
    recursion();
}

static void signal_stack(void)
{
    static char memory[SIDE_STACK_BYTES];
    sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = sizeof memory }, NULL);
    struct sigaction action = { .sa_handler = recurse_in_handler, .sa_flags = SA_ONSTACK };
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
}

NOINLINE static uint64_t text_as_number(void)
{
    uint64_t number;
    keep(text);
    memcpy(&number, text, sizeof number);
    return number;
}

static void integer(void)
{
    for (int i = 0; i < count; i++)
        sink = text_as_number() == 0x4847464544434241; /* "ABCDEFGH" */
}

static void cases(void)
{
    switch ((uint32_t)text_as_number()) {
    case 0x44434241: /* "ABCD" */
        puts("first");
        break;
    case 0x5a595857: /* "WXYZ" */
        sink = 2;
        break;
    default:
        break;
    }
}

/* Comparisons that offer nothing to climb. */
static void bookkeeping(void)
{
    char *volatile end = text + count;
    for (char *at = text; at != end; at++)
        sink = *at == 'A';
    for (int i = 0; i != count; i++)
        sink = i == 1000;
    sink = (int)text_as_number() == -1;
    sink = text[0] == text[1];
}

static void nested(void)
{
    if (text[0] == 'A' && text[1] == 'B' && text[2] == 'C' && text[3] == 'D')
        sink = 1;
}

static void choice(void)
{
    sink = text[0] == 'A' ? 17 : 42;
}

static void library(void)
{
    switch (count) {
    case 0:
        sink = memcmp(text, "keyword", 7);
        break;
    case 1:
        sink = strcmp(text, "keyword");
        break;
    case 2:
        sink = strncmp(text, "keywords", 7);
        break;
    case 3:
        sink = strcasecmp(text, "KEYWORD");
        break;
    case 4:
        sink = strncasecmp(text, "KEYWORDS", 7);
        break;
    case 5:
        sink = strstr(text, "keyword") != NULL;
        break;
    case 6:
        sink = strcasestr(text, "KEYWORD") != NULL;
        break;
    default:
        sink = memmem(text, sizeof text, "keyword", 7) != NULL;
    }
}

/* Chosen by letter, since a comparison of names would itself be counted. */
static void (*const scenes[])(void) = {
    ['r'] = recursion,     ['j'] = jumps,       ['a'] = arrays,       ['t'] = threads,
    ['T'] = thread_arrays, ['o'] = coroutines,  ['g'] = signal_stack, ['i'] = integer,
    ['s'] = cases,         ['b'] = bookkeeping, ['n'] = nested,       ['c'] = choice,
    ['l'] = library,
};

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    count = (int)strtol(argv[2], NULL, 10);
    snprintf(text, sizeof text, "%s", argc > 3 ? argv[3] : "");
    scenes[(unsigned char)argv[1][0]]();
    return 0;
}
