#include "llvm_mode/harness/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DROP_STDOUT = 1, DROP_STDERR = 2 };

/* The sanitizers declare the descriptor as a pointer, which is passed the same way. */
void __sanitizer_set_report_fd(intptr_t descriptor) __attribute__((weak));

int output_report_fd = STDERR_FILENO;

static void redirect(int descriptor, const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (file < 0 || dup2(file, descriptor) < 0) {
        fprintf(stderr, "[-] Cannot send output to %s: %s\n", path, strerror(errno));
        exit(EXIT_FAILURE);
    }
    if (file != descriptor)
        close(file);
}

void output_drop(uint64_t mask)
{
    if (mask & DROP_STDOUT) {
        fflush(stdout);
        redirect(STDOUT_FILENO, "/dev/null");
    }
    if (mask & DROP_STDERR && output_report_fd == STDERR_FILENO) {
        output_report_fd = dup(STDERR_FILENO);
        redirect(STDERR_FILENO, "/dev/null");
    }
    /* Again in a forked process, where a sanitizer would otherwise open a file of its own. */
    if (output_report_fd != STDERR_FILENO && __sanitizer_set_report_fd)
        __sanitizer_set_report_fd(output_report_fd);
}

void output_redirect(void)
{
    const char *log_path = getenv("AFL_DRIVER_STDERR_DUPLICATE_FILENAME");
    if (log_path && *log_path)
        redirect(STDERR_FILENO, log_path);

    const char *mask = getenv("AFL_DRIVER_CLOSE_FD_MASK");
    if (mask)
        output_drop(strtoul(mask, NULL, 10));
}
