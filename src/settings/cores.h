/* Counts cores, and pins the fuzzer to one of its own. The fuzzer and its target take turns, so on
 * one core they share a warm cache and wake each other without an interrupt between cores. */
#ifndef MOBFUZZ_SETTINGS_CORES_H
#define MOBFUZZ_SETTINGS_CORES_H

#include <sched.h>
#include <stdbool.h>

/* Pins this process to a core of its allowed set to which no other process is pinned, and returns
 * it; -1 if there is none. A process that is allowed only one core keeps it. */
int cores_pin_to_free(void);

/* False if the core is not in the allowed set. */
bool cores_pin_to(unsigned core);

/* How many cores this process can keep busy, by its CPU set and its cgroup's quota. At least 1. */
unsigned cores_allowed(void);

/* The least quota of this process's cgroups and those above them, in cores; INFINITY if they have
 * none. root is the folder that holds proc and sys. */
double cores_quota(const char *root);

/* Takes out of the set each core to which another program is pinned. */
void cores_remove_taken(cpu_set_t *cores);

/* Claims a core until this process ends, so that two fuzzers that start at the same moment do not
 * both choose it. folder holds cpu0, cpu1 and so on. False only if another has claimed it. */
bool cores_claim(const char *folder, unsigned core);

#endif
