/* One way of spending runs. To add one, write its file and give it a row in stages.c. */
#ifndef MOBFUZZ_STAGES_STAGE_H
#define MOBFUZZ_STAGES_STAGE_H

#include "campaign/runner.h"

/* Only name, terms and run are needed. */
struct stage {
    const char *name; /* one lower-case word, under which its runs and finds are reported */
    struct terms terms;

    size_t state_bytes; /* zeroed at first */
    void (*open)(struct runner *runner, void *state);
    void (*close)(struct runner *runner, void *state);

    /* False if it has nothing to do for this entry. */
    bool (*wants)(const struct runner *runner, const void *state, const struct entry *entry);
    void (*run)(struct runner *runner, void *state, struct entry *entry, struct budget budget);
};

/* For a function that has no use for one of these parameters. */
#define UNUSED __attribute__((unused))

#endif
