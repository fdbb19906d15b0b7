#include "llvm_mode/runtime/loop_input.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "protocol/syscall.h"

void loop_input_end_turn(const struct session *session)
{
    static bool has_ever_read;
    if (!session->input_in_file || !session->channel->request.input_on_stdin)
        return;

    bool has_read = sys_call(SYS_lseek, STDIN_FILENO, 0, SEEK_CUR) > 0;
    if (has_ever_read && !has_read && session->progress->file_bytes > 0)
        session->channel->response.obstacle = OBSTACLE_DEAF_LOOP;
    has_ever_read |= has_read;

    /* The flush makes the stream forget its position, or a seek could find the old bytes. */
    __fpurge(stdin);
    fflush(stdin);
    clearerr(stdin);
}
