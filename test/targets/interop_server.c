/* Stands in for a binary from another AFL compiler: build it with a plain one. It speaks the fork
 * server protocol by itself, and its arguments say how:
 *
 *   versioned       AFL++ 4.2x's handshake instead of AFL 2.57b's
 *   shared-memory   with it, take inputs from the test case segment alone
 *   dictionary      with it, offer the keyword that makes it abort
 *   error=HEX       send that word instead of a greeting, and exit
 *
 * -DPERSISTENT and -DDEFERRED embed AFL's signatures, and then it insists on their variables.
 * Edge 1 is always hit, and edge BASE + b if the input starts with the byte b. BASE is 1000, or
 * 100,000 when versioned. An input that starts with "!" aborts, and "never end" hangs. */
#define _GNU_SOURCE 1
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#define FROM_PARENT 198
#define TO_PARENT   199
#define KEYWORD     "open, sesame!!"

#ifdef PERSISTENT
#define RUNS_PER_PROCESS 50
const char *volatile persistent_signature = "##SIG_AFL_PERSISTENT##";
#else
#define RUNS_PER_PROCESS 1
#endif
#ifdef DEFERRED
const char *volatile deferred_signature = "##SIG_AFL_DEFER_FORKSRV##";
#endif

static uint8_t *map;
static uint32_t base = 1000;
static const uint8_t *test_case;

static void require(bool condition)
{
    if (!condition)
        _exit(1);
}

static bool send_word(uint32_t word)
{
    return write(TO_PARENT, &word, sizeof word) == sizeof word;
}

static uint32_t receive_word(void)
{
    uint32_t word;
    require(read(FROM_PARENT, &word, sizeof word) == sizeof word);
    return word;
}

static void *attach(const char *variable)
{
    const char *id = getenv(variable);
    void *segment = id ? shmat((int)strtol(id, NULL, 10), NULL, 0) : NULL;
    require((intptr_t)segment != -1);
    return segment;
}

static const char *option(char **argv, const char *prefix)
{
    while (*++argv)
        if (strncmp(*argv, prefix, strlen(prefix)) == 0)
            return *argv + strlen(prefix);
    return NULL;
}

static void run_once(void)
{
    uint8_t input[64] = { 0 };
    if (test_case) {
        uint32_t size;
        memcpy(&size, test_case, sizeof size);
        memcpy(input, test_case + sizeof size, size < sizeof input ? size : sizeof input);
    } else {
        require(read(STDIN_FILENO, input, sizeof input) >= 0);
    }
    if (map) {
        map[1]++;
        map[base + input[0]]++;
    }
    if (input[0] == '!' || memmem(input, sizeof input, KEYWORD, strlen(KEYWORD)))
        abort();
    if (memcmp(input, "never end", 9) == 0)
        pause();
}

static _Noreturn void run_child(void)
{
    close(FROM_PARENT);
    close(TO_PARENT);
    run_once();
    for (int runs = 1; runs < RUNS_PER_PROCESS; runs++) {
        raise(SIGSTOP);
        run_once();
    }
    _exit(0);
}

static _Noreturn void serve(void)
{
    pid_t child = 0;
    for (int status = 0;;) {
        bool was_killed = receive_word() != 0;
        bool is_stopped = WIFSTOPPED(status);
        if (is_stopped && was_killed)
            waitpid(child, &status, 0);
        if (is_stopped && !was_killed)
            kill(child, SIGCONT);
        else if ((child = fork()) == 0)
            run_child();
        require(child > 0 && send_word((uint32_t)child));
        require(waitpid(child, &status, WUNTRACED) == child && send_word((uint32_t)status));
    }
}

static bool greet_versioned(char **argv)
{
    const uint32_t hello = 0x41464c01;
    base = 100000;
    if (!send_word(hello))
        return false;
    require(receive_word() == ~hello);

    if (option(argv, "shared-memory")) {
        test_case = attach("__AFL_SHM_FUZZ_ID");
        require(test_case != NULL);
    }
    bool has_dictionary = option(argv, "dictionary") != NULL;
    require(send_word(0x1 | (test_case ? 0x2 : 0) | (has_dictionary ? 0x800 : 0)));
    require(send_word(base + 256));
    if (has_dictionary) {
        const char record[] = "\x0e" KEYWORD;
        require(send_word(sizeof record - 1) && write(TO_PARENT, record, sizeof record - 1) > 0);
    }
    return send_word(hello);
}

int main(int argc, char **argv)
{
    (void)argc;
    map = attach("__AFL_SHM_ID");
    const char *error = option(argv, "error=");
    if (error) {
        send_word((uint32_t)strtoul(error, NULL, 16));
        return 1;
    }
    if (!(option(argv, "versioned") ? greet_versioned(argv) : send_word(0))) {
        run_once();
        return 0;
    }
#ifdef PERSISTENT
    require(getenv("__AFL_PERSISTENT") != NULL);
#endif
#ifdef DEFERRED
    require(getenv("__AFL_DEFER_FORKSRV") != NULL);
#endif
    serve();
}
