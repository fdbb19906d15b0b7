/* A bug of another sort behind each first letter. The tests name lines by their comments. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static char input[4096];
static volatile unsigned sink;
static void *volatile kept;
static void (*volatile handler)(void);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NOLINTBEGIN(clang-analyzer-*, bugprone-branch-clone) */

APART static void stop_all(void)
{
    if (sink)
        fputs("stopping\n", stderr);
    abort();
}

APART static void give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    stop_all();
}

APART static unsigned read_pair(const volatile char *at)
{
    return (unsigned)at[0] << 8 | (unsigned)at[1];
}

APART static void dispatch(void)
{
    sink++;
    handler();
}

APART static void *new_block(size_t size)
{
    void *block = calloc(1, size);
    sink += block == NULL;
    return block;
}

APART static void drop_block(void *block)
{
    free(block);
    sink++;
}

APART static void crash(void)
{
    char *block = new_block(8);
    if (*input == 'a')
        give_up("first ``` <b>{0}[a](b)\033[2J"); /* first giving up */
    if (*input == 'b')
        give_up("second"); /* second giving up */
    if (*input == 'c')
        sink = read_pair(block + input[1] - '0'); /* first bad read */
    if (*input == 'd')
        sink += read_pair(block + 8); /* second bad read */
    if (*input == 'e')
        dispatch(), sink += 2;
    if (*input == 'f')
        dispatch(), sink *= 3;
    assert(*input != 'g');
    drop_block(block);
    if (*input == 'u')
        sink = (unsigned)block[1]; /* the use after free */
}

APART static void leak(void)
{
    for (int i = 0; i < 10; i++) {
        if (strchr(input, '1'))
            kept = new_block(100); /* first leak */
        if (strchr(input, '2'))
            kept = new_block(10); /* second leak */
    }
    kept = NULL;
}

APART static unsigned step(unsigned size)
{
    return size + sink % 2 + (unsigned)strlen(input) / sizeof input;
}

APART static void spin(void)
{
    for (unsigned at = 0; strchr(input, '!') && at != 3;) /* first loop */
        at += step(2) * 2;
    while (strchr(input, '?')) { /* second loop */
        sink = step(sink);
        sink++;
    }
}

APART static void *spin_on_thread(void *unused)
{
    for (;;) /* the thread's loop */
        sink++;
    return unused;
}

APART static void *lock_twice(void *unused)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock); /* the deadlock */
    return unused;
}

APART static void dawdle(void)
{
    sink += usleep(1100 * 1000) != 0;
}

APART static void hoard(void)
{
    for (;;) /* the hoarding */
        kept = memset(new_block(1 << 16), 1, 1 << 16);
}

APART static void swell(size_t size)
{
    kept = malloc(size);
    for (size_t at = 0; at < size; at += 1024) /* the swelling */
        ((volatile char *)kept)[at] = 1;
}

/* NOLINTEND(clang-analyzer-*, bugprone-branch-clone) */

int main(void)
{
    pthread_t thread;
    if (read(STDIN_FILENO, input, sizeof input - 1) <= 0)
        return 0;
    crash();
    if (*input == 'l')
        leak();
    if (*input == 's')
        spin();
    if (*input == 't' || *input == 'w') {
        pthread_create(&thread, NULL, *input == 't' ? spin_on_thread : lock_twice, NULL);
        pthread_join(thread, NULL);
    }
    if (*input == 'z')
        dawdle();
    if (*input == 'm')
        hoard();
    if (*input == 'n')
        swell((size_t)1 << 30);
    return 0;
}
