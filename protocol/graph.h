/* The program's flow graph, which says what each edge counter stands for. The pass writes a record
 * for each module into a section that is never loaded, and the linker strings them together.
 *
 * A record is made of unsigned LEB128 numbers: GRAPH_VERSION, the size of the rest, and five
 * tables. Each is a count and that many rows. Rows refer to those of their own record, from 0.
 *
 *     texts     size, and that many bytes. The first is empty.
 *     chunks    id
 *     nodes     kind, and three numbers that depend on it
 *     links     kind, from, to, detail
 *     ways      from, to, place, relation, low, high, bits, subject, literal, site, sources */
#ifndef MOBFUZZ_PROTOCOL_GRAPH_H
#define MOBFUZZ_PROTOCOL_GRAPH_H

#define GRAPH_SECTION ".mobfuzz.graph"
#define GRAPH_VERSION 1u

enum node_kind {
    /* Blocks, by how a run shows that it was there. */
    NODE_COUNTED, /* chunk, counter */
    NODE_JOIN,    /* it was at a predecessor */
    NODE_FORK,    /* it was at a successor */
    NODE_DEAD,    /* no run gets there */

    /* Name, and whether other modules mean the same by it. */
    NODE_FUNCTION,
    NODE_DATA, /* a variable, a member of a structure, or a table of functions */

    NODE_PLACE, /* file, line, function. Without debug information the line is 0. */
    NODE_KIND_COUNT
};

enum link_kind {
    LINK_FLOW,  /* between blocks, and from a function to its entry */
    LINK_CALL,  /* the detail has the source_parameter of each constant argument */
    LINK_REFER, /* to a function or a table, whose address is used */
    LINK_HOLD,  /* from a block to a place that its code comes from */
    LINK_TEST,  /* from a block to the data, or the function's result, that it branches on */

    /* From a block to data. The detail is the place. */
    LINK_SET,
    LINK_SET_CONSTANT,
    LINK_SET_ZERO,
    LINK_KIND_COUNT
};

/* What a way out of a branch needs. */
enum relation {
    RELATION_WITHIN, /* the subject is from low to high, which may wrap around */
    RELATION_NULL,
    RELATION_NOT_NULL,
    RELATION_NO_CASE,
    RELATION_EQUAL, /* these six are between two variables, or floats */
    RELATION_UNEQUAL,
    RELATION_LESS,
    RELATION_AT_MOST,
    RELATION_GREATER,
    RELATION_AT_LEAST,
    RELATION_OTHER,
    RELATION_COUNT
};

/* What a branch depends on, besides its LINK_TESTs. */
enum {
    SOURCE_UNKNOWN = 1 << 0,
    SOURCE_COMMAND_LINE = 1 << 1, /* the parameters of main */
    SOURCE_PARAMETERS = ~3
};

static inline unsigned source_parameter(unsigned number)
{
    return number < 30 ? 4u << number : (unsigned)SOURCE_UNKNOWN;
}

/* A way's site is that of its comparison in the operand log, plus 1. */
#define NO_SITE 0u

#endif
