#include "llvm_mode/runtime/testcase.h"

#include <errno.h>
#include <unistd.h>

unsigned __mobfuzz_read_stdin(unsigned char *buffer, unsigned capacity)
{
    unsigned size = 0;
    while (size < capacity) {
        ssize_t count = read(STDIN_FILENO, buffer + size, capacity - size);
        if (count > 0)
            size += (unsigned)count;
        else if (count == 0 || errno != EINTR)
            break;
    }
    return size;
}
