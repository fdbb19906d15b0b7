/* Makes a graph of the records in a program's sections. They may be damaged. */
#ifndef MOBFUZZ_GRAPH_RECORDS_H
#define MOBFUZZ_GRAPH_RECORDS_H

#include "graph/graph.h"
#include "protocol/channel.h"

struct records;

/* The table says where each chunk's counters are, and must outlive the records. */
struct records *records_create(const struct chunk_table *chunks);

/* False at the first record that is malformed or of another version. */
bool records_add_section(struct records *records, const uint8_t *bytes, size_t size);

/* Frees the records. */
struct graph records_finish(struct records *records);

#endif
