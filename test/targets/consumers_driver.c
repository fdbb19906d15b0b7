/* The kind of driver that Magma, FuzzBench, ClusterFuzz and afl.rs link to a harness. It embeds
 * AFL's signatures and calls the runtime by name, with no macro. Its argument is a number of turns,
 * "-", or a file to run once. With -DDEFERRED it starts the fork server itself.
 * An input that starts with "!" aborts. With -DHANGS, one that starts with "~" never ends. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int __afl_persistent_loop(unsigned turns);
void __afl_manual_init(void);

const char *volatile persistent_signature = "##SIG_AFL_PERSISTENT##";
#ifdef DEFERRED
const char *volatile deferred_signature = "##SIG_AFL_DEFER_FORKSRV##";
#endif

static volatile unsigned tally[3];

/* Reads to the end, so it gets nothing in its second turn unless the fuzzer has rewound the file.
 */
static void run_input(int file)
{
    static char input[1 << 16];
    size_t size = 0;
    for (ssize_t got; (got = read(file, input + size, sizeof input - size)) > 0;)
        size += (size_t)got;

    if (size > 0 && input[0] == '!')
        abort();
#ifdef HANGS
    if (size > 0 && input[0] == '~')
        pause();
#endif
    for (size_t i = 0; i < size; i++) {
        if (input[i] == 'a')
            tally[0]++;
        if (input[i] < 0)
            tally[1]++;
        if (input[i] == '\0')
            tally[2]++;
    }
}

int main(int argc, char **argv)
{
    const char *argument = argc > 1 ? argv[1] : "-";
    unsigned turns = strcmp(argument, "-") == 0 ? 1000 : (unsigned)strtoul(argument, NULL, 10);
    if (turns == 0) {
        run_input(open(argument, O_RDONLY));
        return 0;
    }
#ifdef DEFERRED
    __afl_manual_init();
#endif
    while (__afl_persistent_loop(turns))
        run_input(STDIN_FILENO);
    return 0;
}
