/* Stands in for AFL 2.57b's afl-fuzz: build it with a plain compiler.
 *
 *     interop_parent PROGRAM INPUT...
 *
 * Starts PROGRAM's fork server with a map of 65,536 bytes and 50 MiB of address space, and gives
 * it each text on standard input. Prints a line for each: how the run ended ("exit", "stop" or
 * "signal-N") and a checksum of the map, which is 0 if the map is empty. */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAP_BYTES 65536

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "interop_parent: %s\n", what);
        exit(1);
    }
}

static bool file_holds(const char *path, const char *signature)
{
    static char contents[64 << 20];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open the program");
    size_t size = fread(contents, 1, sizeof contents, file);
    fclose(file);
    return memmem(contents, size, signature, strlen(signature) + 1) != NULL;
}

static uint8_t *share_map(void)
{
    int id = shmget(IPC_PRIVATE, MAP_BYTES, IPC_CREAT | 0600);
    uint8_t *map = shmat(id, NULL, 0);
    require((intptr_t)map != -1, "cannot make the map");
    shmctl(id, IPC_RMID, NULL);

    char text[16];
    snprintf(text, sizeof text, "%d", id);
    setenv("__AFL_SHM_ID", text, 1);
    return map;
}

static _Noreturn void become_server(char *program, int input, int requests, int replies)
{
    if (file_holds(program, "##SIG_AFL_PERSISTENT##"))
        setenv("__AFL_PERSISTENT", "1", 1);
    if (file_holds(program, "##SIG_AFL_DEFER_FORKSRV##"))
        setenv("__AFL_DEFER_FORKSRV", "1", 1);
    setrlimit(RLIMIT_AS, &(struct rlimit){ 50 << 20, 50 << 20 });
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    dup2(input, STDIN_FILENO);
    dup2(requests, 198);
    dup2(replies, 199);
    execl(program, program, NULL);
    _exit(1);
}

static int receive_word(int replies)
{
    int word = 0;
    require(read(replies, &word, sizeof word) == sizeof word, "the fork server went away");
    return word;
}

static void print_result(int status, const uint8_t *map)
{
    uint32_t checksum = 0;
    for (uint32_t i = 1; i < MAP_BYTES; i++)
        checksum = checksum * 31 + map[i];
    if (WIFSIGNALED(status))
        printf("signal-%d %u\n", WTERMSIG(status), checksum);
    else
        printf("%s %u\n", WIFSTOPPED(status) ? "stop" : "exit", checksum);
}

int main(int argc, char **argv)
{
    require(argc > 2 && file_holds(argv[1], "__AFL_SHM_ID"), "no instrumentation detected");
    uint8_t *map = share_map();
    int input = memfd_create("input", MFD_CLOEXEC);
    int requests[2] = { -1, -1 };
    int replies[2] = { -1, -1 };
    require(pipe2(requests, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0, "no pipes");
    pid_t server = fork();
    require(server >= 0, "cannot fork");
    if (server == 0)
        become_server(argv[1], input, requests[0], replies[1]);
    close(replies[1]);
    receive_word(replies[0]);

    pid_t child = 0;
    int status = 0;
    for (int i = 2; i < argc; i++) {
        memset(map, 0, MAP_BYTES);
        require(ftruncate(input, 0) == 0 && pwrite(input, argv[i], strlen(argv[i]), 0) >= 0 &&
                    lseek(input, 0, SEEK_SET) == 0,
                "cannot write the input");
        require(write(requests[1], &(int){ 0 }, sizeof(int)) > 0, "cannot ask for a run");
        child = receive_word(replies[0]);
        require(child > 1, "that is no process id");
        status = receive_word(replies[0]);
        print_result(status, map);
    }
    if (WIFSTOPPED(status))
        kill(child, SIGKILL);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    return 0;
}
