/* Behaves as an interpreter under python-afl: build it with a plain compiler. It holds none of
 * AFL's signatures, greets late with a zero, stops itself between inputs, and reports an uncaught
 * exception, here an input that starts with "!", by dying of SIGUSR1. */
#define _GNU_SOURCE 1
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#define FROM_PARENT 198
#define TO_PARENT   199

static bool send_word(int32_t word)
{
    return write(TO_PARENT, &word, sizeof word) == sizeof word;
}

/* The variable's name is in a module that the interpreter loads, and so not in its own file. */
static uint8_t *attach_map(void)
{
    char name[16];
    const char *volatile ending = "SHM_ID";
    snprintf(name, sizeof name, "__AFL_%s", ending);
    const char *id = getenv(name);
    void *map = id ? shmat((int)strtol(id, NULL, 10), NULL, 0) : NULL;
    if (!map || (intptr_t)map == -1)
        _exit(1);
    return map;
}

static _Noreturn void interpret(uint8_t *map)
{
    close(FROM_PARENT);
    close(TO_PARENT);
    for (;;) {
        uint8_t first = 0;
        if (read(STDIN_FILENO, &first, 1) < 0)
            _exit(1);
        map[65535 - first / 16]++;
        if (first == '!')
            raise(SIGUSR1);
        raise(SIGSTOP);
    }
}

int main(void)
{
    usleep(300000);
    uint8_t *map = attach_map();
    if (!send_word(0))
        return 1;

    pid_t child = 0;
    int status = 0;
    for (uint32_t was_killed; read(FROM_PARENT, &was_killed, 4) == 4;) {
        if (WIFSTOPPED(status) && was_killed)
            waitpid(child, &status, 0);
        if (WIFSTOPPED(status))
            kill(child, SIGCONT);
        else if ((child = fork()) == 0)
            interpret(map);
        if (child < 0 || !send_word(child) || waitpid(child, &status, WUNTRACED) != child ||
            !send_word(status))
            return 1;
    }
    return 0;
}
