#include "llvm_mode/harness/feed.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "llvm_mode/runtime/leaks.h"

void __asan_init(void) __attribute__((weak));
void __msan_unpoison_param(size_t count) __attribute__((weak));

test_function *feed_test;

static void *resize(void *block, size_t size)
{
    block = realloc(block, size);
    if (!block) {
        fputs("[-] Out of memory for the input\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return block;
}

void *allocate(size_t count, size_t item_size)
{
    return memset(resize(NULL, count * item_size + 1), 0, count * item_size);
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void feed_copy(const uint8_t *data, size_t size)
{
    /* ASan lets a program read one byte of an empty block, so an empty input is a block's end. */
    size_t padding = size == 0;
    uint8_t *block = resize(NULL, size + padding);
    memcpy(block, data, size);
    /* MSan would judge our arguments by those of the last instrumented call. */
    if (__msan_unpoison_param)
        __msan_unpoison_param(2);
    feed_in_place(block + padding, size);
    free(block);

    /* Under a fuzzer the loop checks. By itself a build for leaks alone names the input here, and
     * an ASan build, whose checks are on unless refused, reports at its exit. */
    if (!__mobfuzz_watches_leaks && !__mobfuzz_harness_watches_leaks && !__asan_init &&
        __mobfuzz_has_leaked())
        abort();
}

void feed_named(const char *path, const uint8_t *data, size_t size)
{
    fprintf(stderr, "Running: %s\n", path);
    feed_bytes(data, size);
}

static bool report_unreadable(const char *path)
{
    fprintf(stderr, "[-] Cannot read %s: %s\n", path, strerror(errno));
    return false;
}

static bool feed_file(const char *path, file_consumer *consume)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return report_unreadable(path);

    uint8_t *data = NULL;
    size_t size = 0;
    size_t capacity = 0;
    ssize_t count = 0;
    do {
        if (size == capacity) {
            capacity = capacity ? 2 * capacity : BUFSIZ;
            data = resize(data, capacity);
        }
        count = read(descriptor, data + size, capacity - size);
        size += count > 0 ? (size_t)count : 0;
    } while (count > 0 || (count < 0 && errno == EINTR));

    bool is_whole = count == 0 || report_unreadable(path);
    close(descriptor);
    if (is_whole)
        consume(path, data, size);
    free(data);
    return is_whole;
}

/* Hidden entries hold a fuzzer's state, not inputs. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool feed_folder(const char *folder, file_consumer *consume)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return report_unreadable(folder);

    bool all_read = true;
    for (int i = 0; i < count; i++) {
        size_t size = strlen(folder) + strlen(entries[i]->d_name) + sizeof "/";
        char *path = resize(NULL, size);
        snprintf(path, size, "%s/%s", folder, entries[i]->d_name);
        all_read &= feed_path(path, consume);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return all_read;
}

bool feed_path(const char *path, file_consumer *consume)
{
    return is_folder(path) ? feed_folder(path, consume) : feed_file(path, consume);
}
