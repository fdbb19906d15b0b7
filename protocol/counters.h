/* What a target measures in each run, and the objectives that it declares. */
#ifndef MOBFUZZ_PROTOCOL_COUNTERS_H
#define MOBFUZZ_PROTOCOL_COUNTERS_H

/* A program may declare this many objectives of its own, with names of this size counting the NUL.
 * A campaign pursues OWN_OBJECTIVES_MAX of them at most. */
#define DECLARED_OBJECTIVES_MAX 16
#define OBJECTIVE_NAME_BYTES    32
#define OWN_OBJECTIVES_MAX      3

/* Unused places hold "". */
struct objective_names {
    char name[DECLARED_OBJECTIVES_MAX][OBJECTIVE_NAME_BYTES];
};

/* The raw measurements that objectives are made from. All zero for a target without our runtime. */
enum counter {
    COUNTER_WORK,
    COUNTER_STACK_BYTES,
    COUNTER_CMP_BYTES,
    COUNTER_HEAP_BYTES,
    COUNTER_HEADROOM_SCORE,
    COUNTER_FIRST_OWN,
    COUNTER_COUNT = COUNTER_FIRST_OWN + OWN_OBJECTIVES_MAX
};

#endif
