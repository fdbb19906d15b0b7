#include "llvm_mode/runtime/reset_streams.h"

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/syscall.h"

/* An odd size, by which ours is told from a buffer that the program has set since. */
#define BUFFER_BYTES ((64u << 10) - 128)

/* In every sanitizer. Its reports bypass stdio, and must stay in order with the program's text. */
extern void __sanitizer_set_report_path(const char *path) __attribute__((weak));

/* The stream that has our buffer. The program may since have pointed stderr elsewhere. */
static FILE *buffered_stderr;

static void buffer(FILE *stream, size_t size)
{
    char *room = sys_map_aside(size, MAP_PRIVATE);
    if (room)
        setvbuf(stream, room, _IOFBF, size);
}

void streams_buffer(const struct session *session)
{
    int programs_errno = errno;
    struct stat output = { 0 };
    sys_call(SYS_fstat, STDOUT_FILENO, &output);

    /* Of the size that libc would choose, as a run may send stdout somewhere that is read. */
    if (session->channel->request.output_is_discarded && S_ISCHR(output.st_mode) && stdout)
        buffer(stdout, (size_t)output.st_blksize);
    if (session->stderr_is_log && !__sanitizer_set_report_path && stderr &&
        fileno(stderr) == STDERR_FILENO) {
        buffered_stderr = stderr;
        buffer(stderr, BUFFER_BYTES);
    }
    errno = programs_errno;
}

void streams_unbuffer_stderr(void)
{
    int programs_errno = errno;
    if (buffered_stderr && __fbufsize(buffered_stderr) == BUFFER_BYTES)
        setvbuf(buffered_stderr, NULL, _IONBF, 0);
    buffered_stderr = NULL; /* it may be about to be freed */
    errno = programs_errno;
}
