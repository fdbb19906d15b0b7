/* Keeps the target's input file holding the current input, whatever the last run did to it. The
 * runtime does this for our own binaries and the fuzzer for all others. */
#ifndef MOBFUZZ_PROTOCOL_INPUT_FILE_H
#define MOBFUZZ_PROTOCOL_INPUT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct input_file {
    const char *path;
    const char *own_folder; /* holds the file and should hold nothing else; may be NULL */
    int stdin_fd;  /* shares its offset with the target's standard input; -1 if that is not used */
    int lowest_fd; /* keeps fd out of the target's way */

    int fd; /* -1 until the first write */
    uint64_t inode;
    uint64_t size;
};

/* With distrust, first looks whether the file was resized, replaced or removed, and removes what
 * was left beside it. That costs a few system calls. Returns 0, or minus the error number. */
int input_file_write(struct input_file *file, const uint8_t *input, size_t size, bool distrust);

void input_file_close(struct input_file *file);

/* Clears another folder of what a run has left, in the same way. */
void input_file_empty_folder(const char *path);

#endif
