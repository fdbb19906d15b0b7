#include "settings/cores.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/options.h"

/* In a container, the processes that are pinned to a core may be out of sight. There a core counts
 * as free only if it idles for this share of a sample, which spans ten ticks of /proc/stat. */
#define CORE_SAMPLE_MS    100
#define CORE_IDLE_PERCENT 50

#define CPU_FOLDER "/sys/devices/system/cpu"

/* The kernel gives the first process namespace this inode number on every machine. */
#define FIRST_PID_NAMESPACE 0xeffffffcu

/* Kernel threads are pinned to every core, and zombies use none. Neither has any memory. */
static bool has_memory(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/statm", (int)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    int first_digit = fgetc(file);
    fclose(file);
    return first_digit != '0' && first_digit != EOF;
}

void cores_remove_taken(cpu_set_t *cores)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        uint64_t pid = 0;
        cpu_set_t theirs;
        if (!option_read_number(entry->d_name, &pid) || (pid_t)pid == getpid() ||
            sched_getaffinity((pid_t)pid, sizeof theirs, &theirs) != 0 || CPU_COUNT(&theirs) != 1 ||
            !has_memory((pid_t)pid))
            continue;
        CPU_AND(&theirs, &theirs, cores);
        CPU_XOR(cores, cores, &theirs);
    }
    closedir(processes);
}

static bool sees_every_process(void)
{
    struct stat namespace;
    return stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino == FIRST_PID_NAMESPACE &&
           access("/proc/1/statm", R_OK) == 0;
}

/* Lines read "cpu3 user nice system idle ...". A core that is not listed is left as it was. */
static void read_busy_ticks(uint64_t ticks[CPU_SETSIZE])
{
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return;
    char line[512];
    while (fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0) {
        uint64_t core = 0;
        if (!option_read_number(line + 3, &core) || core >= CPU_SETSIZE)
            continue;
        char *rest = line + strcspn(line, " ");
        ticks[core] = 0;
        for (int column = 0; column < 3; column++)
            ticks[core] += strtoull(rest, &rest, 10);
    }
    fclose(file);
}

static void remove_busy(cpu_set_t *cores)
{
    uint64_t before[CPU_SETSIZE] = { 0 };
    uint64_t after[CPU_SETSIZE] = { 0 };
    struct timespec sample = timespec_from_ns(CORE_SAMPLE_MS * NS_PER_MS);
    read_busy_ticks(before);
    nanosleep(&sample, NULL);
    read_busy_ticks(after);

    uint64_t sample_ticks = (uint64_t)sysconf(_SC_CLK_TCK) * CORE_SAMPLE_MS / 1000;
    for (unsigned core = 0; core < CPU_SETSIZE; core++)
        if ((after[core] - before[core]) * 100 > sample_ticks * (100 - CORE_IDLE_PERCENT))
            CPU_CLR(core, cores);
}

/* Anyone may lock a folder that they can read. It leaves no file, and the lock dies with us. */
bool cores_claim(const char *folder, unsigned core)
{
    char *path = text_format("%s/cpu%u", folder, core);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(path);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    bool is_claimed = errno == EWOULDBLOCK;
    close(fd);
    return !is_claimed;
}

bool cores_pin_to(unsigned core)
{
    cpu_set_t cores;
    if (core >= CPU_SETSIZE || sched_getaffinity(0, sizeof cores, &cores) != 0 ||
        !CPU_ISSET(core, &cores))
        return false;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    return sched_setaffinity(0, sizeof cores, &cores) == 0;
}

int cores_pin_to_free(void)
{
    cpu_set_t cores;
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return -1;
    if (CPU_COUNT(&cores) == 1)
        return current;

    cores_remove_taken(&cores);
    if (!sees_every_process())
        remove_busy(&cores);

    /* Starting from the kernel's own choice spreads fuzzers that can see nothing of each other. */
    for (unsigned step = 0; step < CPU_SETSIZE; step++) {
        unsigned core = ((unsigned)current + step) % CPU_SETSIZE;
        if (CPU_ISSET(core, &cores) && cores_claim(CPU_FOLDER, core) && cores_pin_to(core))
            return (int)core;
    }
    return -1;
}

/* The file's number at this position; NAN if there is none. */
static double read_number(const char *folder, const char *name, unsigned position)
{
    struct error ignored;
    size_t size;
    char *path = path_join(folder, name);
    char *text = (char *)file_read(path, PATH_MAX, &size, &ignored);
    char *rest = text;
    double number = NAN;
    for (unsigned i = 0; text && i <= position; i++)
        number = strtod(rest, &rest);
    free(text);
    free(path);
    return number > 0 ? number : NAN;
}

/* Shortens the cgroup's path as it climbs. In a container the deeper folders may not be there. */
static double least_quota_from(const char *mount, char *cgroup)
{
    double least = INFINITY;
    for (char *end = cgroup + strlen(cgroup); end; end = strrchr(cgroup, '/')) {
        *end = '\0';
        char *folder = text_format("%s%s", mount, cgroup);
        least = fmin(least, read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1));
        least = fmin(least, read_number(folder, "cpu.cfs_quota_us", 0) /
                                read_number(folder, "cpu.cfs_period_us", 0));
        free(folder);
    }
    return least;
}

/* Lines read "0::/path" for version 2, and such as "4:cpu,cpuacct:/path" for version 1. */
double cores_quota(const char *root)
{
    struct error ignored;
    size_t size;
    char *path = path_join(root, "proc/self/cgroup");
    char *lines = (char *)file_read(path, STATS_FILE_MAX_BYTES, &size, &ignored);
    double least = INFINITY;
    for (char *rest = lines; rest;) {
        char *line = strsep(&rest, "\n");
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        char *mount = text_format("%s/sys/fs/cgroup/%s", root, controllers);
        least = fmin(least, least_quota_from(mount, line));
        free(mount);
    }
    free(lines);
    free(path);
    return least;
}

unsigned cores_allowed(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (unsigned)fmax(1, fmin(count, round(cores_quota("/"))));
}
