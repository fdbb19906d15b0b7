/* What another compiler's fork server says first. */
#include <fcntl.h>
#include <unistd.h>

#include "executor/server_protocols.h"
#include "mutate/dictionary.h"
#include "test/fuzz/harness.h"

/* What a pipe surely holds. */
#define MAX_BYTES 4096u

static struct channel channel;
static uint8_t map[MAP_MAX_EDGES];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    require(pipe(ends) == 0 && file_write_all(ends[1], data, size < MAX_BYTES ? size : MAX_BYTES));
    close(ends[1]);
    struct target target = { .program.path = "program",
                             .memory.channel = &channel,
                             .afl_map = { .edges = map, .edge_count = 64 } };
    struct server server = { .target = &target,
                             .process = { .status_fd = ends[0],
                                          .control_fd = open("/dev/null", O_WRONLY) } };

    struct error err;
    uint32_t hello;
    if (afl_read_word(&server, &hello, NO_DEADLINE) &&
        afl_shake_hands(&server, hello, NO_DEADLINE, &err) == ATTEMPT_DONE) {
        struct dictionary dictionary = { 0 };
        require(target.afl_map.edge_count <= MAP_MAX_EDGES);
        dictionary_add_constants(&dictionary, target.status.tokens, target.status.tokens_size);
        dictionary_free(&dictionary);
    }
    free(target.status.tokens);
    close(server.process.status_fd);
    close(server.process.control_fd);
    return 0;
}
