/* Times sync alone, without running what it imports: measure FOLDER PEERS ENTRIES. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "corpus/sync.h"

#define REPEATS 5

/* Files are links to a few, which a file system allows only so many of. */
#define LINKS_PER_FILE 1000

static struct error err;

static void require(bool ok)
{
    if (!ok)
        exit(error_report(&err));
}

static void add_entries(unsigned peers, unsigned first, unsigned count)
{
    for (unsigned peer = 0; peer < peers; peer++) {
        for (unsigned id = first; id < first + count; id++) {
            char *path =
                text_format("out/peer%u/queue/id:%06u,src:000000,op:havoc,rep:2", peer, id);
            if ((id - first) % LINKS_PER_FILE == 0)
                require(file_write("model", path, strlen(path), &err));
            require(file_link_or_copy("model", path, &err));
            free(path);
        }
    }
}

/* Returns milliseconds. */
static double look(struct sync *sync, size_t expected)
{
    uint64_t started_ns = clock_now_ns();
    size_t count = 0;
    sync_scan(sync);
    for (struct import import; sync_next(sync, &import);)
        count++;
    require(sync_commit(sync, &err));
    require(count == expected ||
            error_set(&err, "Sync is wrong", "it gave %zu entries of %zu", count, expected));
    return (double)(clock_now_ns() - started_ns) / NS_PER_MS;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    require((argc == 4 && chdir(argv[1]) == 0) ||
            error_set(&err, "Usage", "measure FOLDER PEERS ENTRIES"));
    unsigned peers = (unsigned)strtoul(argv[2], NULL, 10);
    unsigned entries = (unsigned)strtoul(argv[3], NULL, 10);
    for (unsigned peer = 0; peer < peers; peer++) {
        char *queue = text_format("out/peer%u/queue", peer);
        require(folder_create(queue, &err));
        free(queue);
    }
    add_entries(peers, 0, entries);

    struct output output;
    struct queue queue;
    require(output_open(&output,
                        &(struct output_config){ .input = "model",
                                                 .folder = "out",
                                                 .instance = "me",
                                                 .fuzzer_argv = argv,
                                                 .target_argv = argv },
                        &err));
    queue_init(&queue, &output);
    struct sync *sync = sync_open(&queue, NULL, 0);
    printf("First look, ms\t%.0f\n", look(sync, (size_t)peers * entries));

    for (unsigned fresh = 0; fresh <= 100; fresh = fresh ? 10 * fresh : 1) {
        double times[REPEATS];
        for (unsigned i = 0; i < REPEATS; i++, entries += fresh) {
            add_entries(peers, entries, fresh);
            times[i] = look(sync, (size_t)peers * fresh);
        }
        qsort(times, REPEATS, sizeof *times, compare_times);
        printf("%u new\t%.1f\n", peers * fresh, times[REPEATS / 2]);
    }
    sync_close(sync);
    queue_free(&queue);
    output_close(&output);
    return EXIT_SUCCESS;
}
