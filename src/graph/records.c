#include "graph/records.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/hash_map.h"
#include "base/hash_set.h"
#include "base/memory.h"

struct records {
    const struct chunk_table *chunks;
    struct graph graph;
    size_t node_capacity;
    size_t way_capacity;
    struct link *links;
    size_t link_count;
    size_t link_capacity;
    struct hash_map known_texts;
    struct hash_map known_nodes;
    struct hash_set known_chunks;
};

/* What a record's rows have become in the graph. */
struct rows {
    uint32_t *values;
    size_t count;
};

/* A failure sticks, and every number is then 0. */
struct record_reader {
    const uint8_t *next;
    const uint8_t *end;
    bool has_failed;
    struct rows texts;
    struct rows edge_bases;
    struct rows nodes;
};

static uint64_t read_number(struct record_reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        number |= (uint64_t)(*reader->next & 0x7f) << shift;
        if (*reader->next++ < 0x80)
            return reader->has_failed ? 0 : number;
    }
    reader->has_failed = true;
    return 0;
}

static uint64_t below(struct record_reader *reader, uint64_t number, uint64_t limit)
{
    reader->has_failed |= number >= limit;
    return reader->has_failed ? 0 : number;
}

static uint64_t read_below(struct record_reader *reader, uint64_t limit)
{
    return below(reader, read_number(reader), limit);
}

/* Of bytes or rows, which must fit in what is left. */
static size_t read_count(struct record_reader *reader)
{
    uint64_t count = read_number(reader);
    return below(reader, count, (size_t)(reader->end - reader->next) + 1);
}

static struct rows begin_table(struct record_reader *reader)
{
    size_t count = read_count(reader);
    return (struct rows){ memory_alloc(count + 1, sizeof(uint32_t)), count };
}

static uint32_t read_row(struct record_reader *reader, struct rows rows)
{
    return rows.values[read_below(reader, rows.count)];
}

static const char *read_text(const struct records *records, struct record_reader *reader)
{
    return records->graph.texts.names[read_row(reader, reader->texts)];
}

static uint32_t intern(struct records *records, const uint8_t *bytes, size_t size)
{
    struct name_list *texts = &records->graph.texts;
    uint32_t row =
        hash_map_put(&records->known_texts, hash_bytes(bytes, size), (uint32_t)texts->count);
    if (row == texts->count) {
        char *text = text_format("%.*s", (int)size, bytes);
        name_list_add(texts, text);
        free(text);
    }
    return row;
}

static void read_texts(struct records *records, struct record_reader *reader)
{
    reader->texts = begin_table(reader);
    for (size_t i = 0; i < reader->texts.count; i++) {
        size_t size = read_count(reader);
        reader->texts.values[i] = intern(records, reader->next, size);
        reader->next += size;
    }
}

/* 0 for a chunk that no process has registered. */
static uint32_t edge_base_of(const struct chunk_table *table, uint64_t id)
{
    for (uint32_t step = 0; step < CHUNK_TABLE_SLOTS; step++) {
        const struct chunk_place *place = &table->places[(id + step) % CHUNK_TABLE_SLOTS];
        if (place->id == 0 || place->id == id)
            return place->id ? place->edge_base : 0;
    }
    return 0;
}

/* False for a module that is there already, as when two libraries hold the same object. */
static bool read_chunks(struct records *records, struct record_reader *reader)
{
    bool is_new = true;
    reader->edge_bases = begin_table(reader);
    for (size_t i = 0; i < reader->edge_bases.count && !reader->has_failed; i++) {
        uint64_t id = read_number(reader);
        is_new &= !hash_set_has(&records->known_chunks, id);
        hash_set_add(&records->known_chunks, id);
        reader->edge_bases.values[i] = edge_base_of(records->chunks, id);
    }
    return is_new;
}

static uint32_t add_node(struct records *records, struct node node, bool is_shared)
{
    struct graph *graph = &records->graph;
    uint32_t number = (uint32_t)graph->node_count;
    const uintptr_t key[] = { node.kind, (uintptr_t)node.name, (uintptr_t)node.file, node.line };
    if (is_shared)
        number = hash_map_put(&records->known_nodes, hash_bytes(key, sizeof key), number);
    if (number == graph->node_count) {
        graph->nodes = memory_grow(graph->nodes, &records->node_capacity, number + 1, sizeof node);
        graph->nodes[graph->node_count++] = node;
    }
    return number;
}

static uint32_t read_node(struct records *records, struct record_reader *reader)
{
    const char *empty = records->graph.texts.names[0];
    struct node node = { empty, empty, .kind = (uint8_t)read_below(reader, NODE_KIND_COUNT) };
    if (node.kind == NODE_PLACE) {
        node.file = read_text(records, reader);
        node.line = (uint32_t)read_number(reader);
        node.name = read_text(records, reader);
        return add_node(records, node, true);
    }
    bool is_shared = false;
    if (node.kind == NODE_COUNTED) {
        uint64_t base = read_row(reader, reader->edge_bases);
        uint64_t edge = base + read_below(reader, CHUNK_MAX_COUNTERS);
        node.edge = base && edge < MAP_MAX_EDGES ? (uint32_t)edge : 0;
    } else {
        node.name = read_text(records, reader);
        is_shared = read_number(reader);
    }
    read_number(reader);
    return add_node(records, node, is_shared);
}

static void read_link(struct records *records, struct record_reader *reader)
{
    struct link link = { .kind = (uint8_t)read_below(reader, LINK_KIND_COUNT) };
    link.from = read_row(reader, reader->nodes);
    link.to = read_row(reader, reader->nodes);
    link.detail =
        link.kind >= LINK_SET ? read_row(reader, reader->nodes) : (uint32_t)read_number(reader);
    if (reader->has_failed)
        return;
    records->links =
        memory_grow(records->links, &records->link_capacity, records->link_count + 1, sizeof link);
    records->links[records->link_count++] = link;
}

static void read_way(struct records *records, struct record_reader *reader)
{
    struct graph *graph = &records->graph;
    struct way way = { .from = read_row(reader, reader->nodes) };
    way.to = read_row(reader, reader->nodes);
    way.place = read_row(reader, reader->nodes);
    reader->has_failed = reader->has_failed || graph->nodes[way.place].kind != NODE_PLACE;
    way.relation = (uint8_t)read_below(reader, RELATION_COUNT);
    way.low = read_number(reader);
    way.high = read_number(reader);
    way.bits = (uint8_t)read_number(reader);
    way.subject = read_text(records, reader);
    way.literal = read_text(records, reader);
    way.site = (uint32_t)read_number(reader);
    way.sources = (uint32_t)read_number(reader);
    if (reader->has_failed)
        return;
    graph->ways =
        memory_grow(graph->ways, &records->way_capacity, graph->way_count + 1, sizeof way);
    graph->ways[graph->way_count++] = way;
}

static bool read_record(struct records *records, struct record_reader reader)
{
    read_texts(records, &reader);
    if (read_chunks(records, &reader)) {
        reader.nodes = begin_table(&reader);
        for (size_t i = 0; i < reader.nodes.count && !reader.has_failed; i++)
            reader.nodes.values[i] = read_node(records, &reader);
        for (size_t left = read_count(&reader); left > 0; left--)
            read_link(records, &reader);
        for (size_t left = read_count(&reader); left > 0; left--)
            read_way(records, &reader);
    }
    free(reader.texts.values);
    free(reader.edge_bases.values);
    free(reader.nodes.values);
    return !reader.has_failed;
}

struct records *records_create(const struct chunk_table *chunks)
{
    struct records *records = memory_alloc(1, sizeof *records);
    records->chunks = chunks;
    intern(records, (const uint8_t *)"", 0);
    return records;
}

bool records_add_section(struct records *records, const uint8_t *bytes, size_t size)
{
    struct record_reader section = { .next = bytes, .end = bytes + size };
    while (section.next < section.end) {
        bool is_known = read_number(&section) == GRAPH_VERSION;
        size_t record_size = read_count(&section);
        struct record_reader record = { .next = section.next, .end = section.next + record_size };
        if (!is_known || !read_record(records, record))
            return false;
        section.next = record.end;
    }
    return true;
}

struct graph records_finish(struct records *records)
{
    struct graph graph = records->graph;
    graph_connect(&graph, records->links, records->link_count);
    free(records->links);
    hash_map_free(&records->known_texts);
    hash_map_free(&records->known_nodes);
    hash_set_free(&records->known_chunks);
    free(records);
    return graph;
}
