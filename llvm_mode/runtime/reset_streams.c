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

static void buffer(FILE *stream)
{
    char *room = sys_map(BUFFER_BYTES, MAP_PRIVATE);
    if (room)
        setvbuf(stream, room, _IOFBF, BUFFER_BYTES);
}

void streams_buffer(const struct session *session)
{
    int programs_errno = errno;
    struct stat output = { 0 };
    sys_call(SYS_fstat, STDOUT_FILENO, &output);
    if (session->channel->request.output_is_discarded && S_ISCHR(output.st_mode))
        buffer(stdout);
    if (session->stderr_is_log && !__sanitizer_set_report_path)
        buffer(stderr);
    errno = programs_errno;
}

void streams_unbuffer_stderr(void)
{
    int programs_errno = errno;
    if (__fbufsize(stderr) == BUFFER_BYTES)
        setvbuf(stderr, NULL, _IONBF, 0);
    errno = programs_errno;
}
