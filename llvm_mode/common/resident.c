#include "llvm_mode/common/resident.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>

#include "llvm_mode/common/syscall.h"

/* By hand, since this also runs inside programs that may have replaced snprintf. */
static const char *statm_path(int pid, char *end)
{
    static const char head[] = "/proc/";
    static const char tail[] = "/statm";
    char *path = memcpy(end - sizeof tail, tail, sizeof tail);
    for (; pid > 0; pid /= 10)
        *--path = (char)('0' + pid % 10);
    return memcpy(path - (sizeof head - 1), head, sizeof head - 1);
}

uint64_t resident_bytes(int pid)
{
    char room[32];
    long fd =
        sys_call(SYS_openat, AT_FDCWD, statm_path(pid, room + sizeof room), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    char text[64] = "";
    sys_call(SYS_read, fd, text, sizeof text - 1);
    sys_call(SYS_close, fd);

    /* The second number counts resident pages. */
    const char *digit = text;
    while (*digit && *digit++ != ' ')
        continue;
    uint64_t pages = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        pages = 10 * pages + (uint64_t)(*digit - '0');
    return pages * getauxval(AT_PAGESZ);
}
