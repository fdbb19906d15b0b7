/* What is known of a campaign's blockers. blockers.h fills it in. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_STATE_H
#define MOBFUZZ_TOOLS_BLOCKERS_STATE_H

#include <time.h>

#include "graph/graph.h"
#include "graph/sources.h"
#include "tools/blockers/values.h"
#include "tools/running/replay.h"

#define NAMED_FUNCTIONS 3u
#define NAMED_STRETCHES 3u

enum influence {
    INFLUENCE_UNEXAMINED,
    INFLUENCE_UNKNOWN,
    INFLUENCE_NONE,
    INFLUENCE_INDIRECT, /* on another blocker, behind which this one's value is set */
    INFLUENCE_DIRECT,
};

struct stretch {
    size_t first;
    size_t last;
};

struct blocker {
    const struct way *way; /* the first, if several cases lead to its end */

    /* The unreached code behind it, less that of the blockers that rank higher. */
    size_t lines;
    const struct node *next_place; /* NULL if there are no lines */
    const char *functions[NAMED_FUNCTIONS];

    const struct visits *held_up; /* a list of blocks; see held_up.h */

    struct values values;
    struct blocker *next_of_site;
    struct stretch deciding_bytes[NAMED_STRETCHES]; /* of its example */
    size_t stretch_count;                           /* also of those that found no room */

    enum influence influence;
    char *reason; /* these two are whole sentences */
    char *advice;
};

/* What the queue's entries do at one node. */
struct visits {
    uint32_t count;
    uint32_t example;        /* the smallest such entry */
    const struct way *way;   /* that leads here; may be NULL */
    struct blocker *blocker; /* for that way, if it is one */
    const struct visits *next_held_up;
};

struct blockers {
    struct replay replay;
    struct input_list entries;
    bool input_is_arguments;
    time_t built_at;
    struct graph graph;
    struct source_files sources;
    char *root;              /* the folder that the sources share, with its slash; may be "" */
    struct node_set reached; /* by crashes and hangs too */
    struct node_set unsure;  /* where a crash may have been */
    struct node_set scratch;
    struct visits *visits; /* by node */

    struct blocker *items;
    size_t count;
    struct blocker **ranked; /* only these are explained */
    size_t ranked_count;
};

#endif
