/* Usage: mapper SCRIPT. Takes a name and then any bytes for a program of calls on mappings, and
 * writes to the file of that name where each lay, what it held and whether it could be reached. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define PAGE     4096L
#define WRITABLE (PROT_READ | PROT_WRITE)

/* A block is remembered after it is unmapped, and may by then be part of another. */
static struct block {
    char *start;
    long size;
    int is_mapped;
} blocks[6];

static volatile char globals[256][PAGE];
static int ends[2];

static long map(struct block *block, unsigned n)
{
    static const long pages[] = { 1, 3, 33, 33, 65, 513, 2049, 3000 };
    int is_of_file = n % 32 == 31;
    block->size = pages[n % 8] * PAGE;
    block->start = mmap(NULL, block->size, n & 64 ? PROT_NONE : WRITABLE,
                        MAP_PRIVATE | (is_of_file ? 0 : MAP_ANONYMOUS),
                        is_of_file ? open("/dev/zero", O_RDONLY) : -1, 0);
    block->is_mapped = block->start != MAP_FAILED;
    return block->is_mapped ? (long)block->start : -1;
}

/* Through the kernel, which refuses where the program would crash. */
static long exchange(char *place, char byte)
{
    char old = 0, spare;
    if (write(ends[1], place, 1) != 1 || read(ends[0], &old, 1) != 1)
        return -1;
    if (write(ends[1], &byte, 1) == 1 && read(ends[0], place, 1) != 1)
        return read(ends[0], &spare, 1) + 1000L * old;
    return old;
}

static long use(const struct block *block, unsigned n)
{
    long sum = 0;
    for (long at = 0; at < block->size; at += n % 64 == 0 ? PAGE : (block->size - 1) / 3)
        sum += exchange(block->start + at, (char)(n | 1));
    return sum;
}

static long change(struct block *block, unsigned n)
{
    char *moved;
    switch (n % 16) {
    case 0:
        return block->size > PAGE ? munmap(block->start + (block->size -= PAGE), PAGE) : 0;
    case 1:
        moved = mremap(block->start, block->size, block->size + 9 * PAGE, MREMAP_MAYMOVE);
        if (moved != MAP_FAILED)
            *block = (struct block){ moved, block->size + 9 * PAGE, 1 };
        return (long)moved;
    case 2:
        return (long)mmap(block->start, PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED,
                          open("/proc/self/exe", O_RDONLY), 0);
    case 3:
    case 4:
        return madvise(block->start, block->size, MADV_DONTNEED);
    case 5:
    case 6:
    case 7:
        return mprotect(block->start, PAGE, n & 16 ? PROT_READ : PROT_NONE);
    default:
        return mprotect(block->start, block->size, WRITABLE);
    }
}

static long take_step(unsigned kind, struct block *block, unsigned n)
{
    unsigned char residence;
    if (kind < 80 && !block->is_mapped)
        return map(block, n);
    if (kind < 80)
        return block->is_mapped = munmap(block->start, block->size);
    if (kind < 190)
        return use(block, n);
    if (kind < 220)
        return block->is_mapped ? change(block, n) : 0;
    if (kind < 248)
        return globals[n][0]++;
    if (kind < 252)
        return mincore(block->start, PAGE, &residence);
    if (kind < 254)
        return setrlimit(RLIMIT_AS, &(struct rlimit){ PAGE, RLIM_INFINITY });
    return block->start ? *(volatile char *)block->start : 0;
}

int main(int argc, char **argv)
{
    char name[8] = "", line[64];
    unsigned char step[3];
    int script = open(argv[argc - 1], O_RDONLY);
    if (read(script, name, sizeof name - 1) != sizeof name - 1 || pipe2(ends, O_NONBLOCK) != 0)
        return 1;
    int transcript = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    while (read(script, step, sizeof step) == sizeof step) {
        long result = take_step(step[0], &blocks[step[1] % 6], step[2]);
        snprintf(line, sizeof line, "%u %u %u: %lx\n", step[0], step[1] % 6, step[2], result);
        if (write(transcript, line, strlen(line)) < 0)
            return 1;
    }
    return 0;
}
