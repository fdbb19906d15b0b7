/* A libFuzzer harness with one fault for each word that an input may begin with. FAULTS names those
 * that are armed. Every input is appended to the file that RECORD names, as a line of hex. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *armed = "";
static unsigned runs;
static FILE *record;
static void *volatile block;
static volatile int sink;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    armed = getenv("FAULTS") ? getenv("FAULTS") : "";
    record = getenv("RECORD") ? fopen(getenv("RECORD"), "a") : NULL;
    return 0;
}

__attribute__((destructor)) static void end(void)
{
    if (strstr(armed, "LAST") && runs >= 100)
        _exit(5);
}

static void note(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fprintf(record, "%02x", data[i]);
    fputc('\n', record);
    fflush(record);
}

static int is(const char *word, const uint8_t *data, size_t size)
{
    return strstr(armed, word) && size >= 4 && memcmp(data, word, 4) == 0;
}

static void *abort_aside(void *unused)
{
    (void)unused;
    abort();
}

static void take_memory(void)
{
    for (int i = 0; i < 200; i++)
        block = memset(malloc(1 << 20), 1, 1 << 20);
    sleep(5);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    runs++;
    if (record)
        note(data, size);
    if (is("ABRT", data, size) || (size == 0 && strstr(armed, "NONE")))
        abort();
    if (strstr(armed, "LATE") && runs == 500)
        abort();
    if (strstr(armed, "SIDE") && runs == 500) {
        pthread_t thread;
        pthread_create(&thread, NULL, abort_aside, NULL);
        usleep(20000);
    }
    if (is("SEGV", data, size))
        sink = *(volatile int *)block;
    if (is("HEAP", data, size))
        sink = data[size];
    while (is("HANG", data, size))
        sleep(100);
    if (is("LEAK", data, size)) {
        block = malloc(10);
        block = NULL;
    }
    if (is("HUGE", data, size))
        free(block = malloc(100 << 20));
    if (is("FILL", data, size))
        take_memory();
    if (strstr(armed, "GROW"))
        block = memset(malloc(1 << 12), 1, 1 << 12);
    if (is("EXIT", data, size))
        exit(0);
    if (is("WRAP", data, size)) {
        sink = INT32_MAX;
        sink += (int)size;
    }
    if (is("TALK", data, size)) {
        dprintf(STDOUT_FILENO, "said on stdout\n");
        dprintf(STDERR_FILENO, "said on stderr\n");
    }
    if (strstr(armed, "SHUN") && (size < 3 || data[0] == 'a'))
        return -1;
    if (size > 0 && data[0] == 'a')
        sink = 1;
    if (size > 1 && data[1] == 'b')
        sink = 2;
    return 0;
}
