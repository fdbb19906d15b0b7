/* A diff, a NUL and a program's flow graph, on their way to being aims. */
#include "graph/aims.h"
#include "graph/records.h"
#include "test/fuzz/harness.h"

static struct chunk_table chunks = { .places[1] = { .id = 1, .edge_base = 1 } };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *diff = as_text(data, size);
    size_t skipped = strlen(diff) < size ? strlen(diff) + 1 : size;
    struct aim_list list = { 0 };
    struct error err;
    if (!aim_list_add_diff(&list, diff))
        require(aim_list_add(&list, size % 2 ? "f" : "a.c:2", &err));

    struct records *records = records_create(&chunks);
    records_add_section(records, data + skipped, size - skipped);
    struct aims aims;
    if (aims_init(&aims, records_finish(records), &list, &err)) {
        struct trace edges = { (const uint32_t[]){ 1 << 8 | 1, 2 << 8 | 1 }, 2 };
        uint64_t value = aims_note_run(&aims, edges);
        require(value > 0 || aims_nearness_of(&aims, edges).of_group[0] == 0);
    }
    aims_free(&aims);
    aim_list_free(&list);
    free(diff);
    return 0;
}
