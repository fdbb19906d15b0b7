#include "protocol/resident.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "protocol/syscall.h"

#define PATH_BYTES 32

/* By hand, since this also runs inside programs that may have replaced snprintf. */
static const char *proc_path(int pid, const char *tail, char room[PATH_BYTES])
{
    static const char head[] = "/proc/";
    size_t tail_bytes = strlen(tail) + 1;
    char *path = memcpy(room + PATH_BYTES - tail_bytes, tail, tail_bytes);
    for (; pid > 0; pid /= 10)
        *--path = (char)('0' + pid % 10);
    return memcpy(path - (sizeof head - 1), head, sizeof head - 1);
}

uint64_t resident_bytes(int pid)
{
    char room[PATH_BYTES];
    long fd = sys_call(SYS_openat, AT_FDCWD, proc_path(pid, "/statm", room), O_RDONLY | O_CLOEXEC);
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

/* A folder has two links, and one more for each folder in it. */
bool has_several_threads(int pid)
{
    char room[PATH_BYTES];
    struct stat tasks = { 0 };
    sys_call(SYS_newfstatat, AT_FDCWD, proc_path(pid, "/task", room), &tasks, 0);
    return tasks.st_nlink > 3;
}

bool visit_threads(int pid, bool (*visit)(long id, void *context), void *context)
{
    char room[PATH_BYTES];
    long folder = sys_call(SYS_openat, AT_FDCWD, proc_path(pid, "/task", room),
                           O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool goes_on = folder >= 0;
    alignas(struct dirent64) char entries[512];
    for (long size;
         goes_on && (size = sys_call(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; goes_on && at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            long id = sys_number_in(entry->d_name);
            goes_on = id < 0 || visit(id, context);
            at += entry->d_reclen;
        }
    }
    sys_call(SYS_close, folder);
    return goes_on;
}

bool has_reached_file_limit(int pid, int fd)
{
    struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
    sys_call(SYS_prlimit64, pid, RLIMIT_FSIZE, NULL, &limit);
    return limit.rlim_cur != RLIM_INFINITY &&
           sys_call(SYS_lseek, fd, 0, SEEK_CUR) >= (long)limit.rlim_cur;
}
