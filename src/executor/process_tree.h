/* A target's processes, with all their descendants. A member is known by its session or, if it has
 * left that, by a variable that it has inherited. One that drops both is out of sight.
 * Each search reads /proc, so none follows every run. */
#ifndef MOBFUZZ_EXECUTOR_PROCESS_TREE_H
#define MOBFUZZ_EXECUTOR_PROCESS_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process_tree {
    char mark[48];          /* NAME=value, for the target's environment; no other tree has it */
    pid_t session;          /* 0 while no process has been started */
    uint64_t created_ticks; /* no member is older. Times are in /proc's ticks since boot. */
    uint64_t settled_ticks; /* members from before this are part of the program's start-up */
};

void process_tree_init(struct process_tree *tree);

/* Says that the program has finished starting, so that the helpers it has by now are no orphans. */
void process_tree_settle(struct process_tree *tree);

struct orphan_scan {
    size_t newcomers; /* members from after start-up, ended or not */
    size_t orphans;   /* those of them whose parent has gone */
};

/* Kills the orphans. Call it between runs. */
struct orphan_scan process_tree_kill_orphans(const struct process_tree *tree);

/* Returns when no member is alive. Leaves our own child to be waited for. */
void process_tree_kill_all(const struct process_tree *tree);

#endif
