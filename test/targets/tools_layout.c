/* Checks a 48-byte record on standard input: a magic number, a length, a flag of which one bit
 * counts, a byte that nothing reads, and 40 bytes whose sum must be right. */
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

struct record {
    uint32_t magic;
    uint16_t length;
    uint8_t flag;
    uint8_t unused;
    uint8_t body[40];
};

int main(void)
{
    struct record record;
    if (read(STDIN_FILENO, &record, sizeof record) != sizeof record)
        return puts("short");
    if (record.magic != 0x4d4d4d4d)
        return puts("bad magic");
    if (record.length != sizeof record.body)
        return puts("bad length");
    if (record.flag & 1)
        puts("flagged");

    unsigned sum = 0;
    for (size_t i = 0; i < sizeof record.body; i++)
        sum += record.body[i];
    if (sum != 'x' * sizeof record.body)
        return puts("bad sum");
    return 0;
}
