/* Holds one run to its limits of time and memory, where no server of ours does that.
 *
 *     while (!has_ended_by(vigil_next_look_ns(&vigil)) && vigil_goes_on(&vigil))
 *         continue;
 */
#ifndef MOBFUZZ_TARGET_VIGIL_H
#define MOBFUZZ_TARGET_VIGIL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct vigil {
    pid_t id;
    uint32_t timeout_ms;           /* 0 is no limit */
    uint64_t resident_limit_bytes; /* likewise */
    uint64_t deadline_ns;
    uint64_t last_look_ns;

    /* Why it has ended, unless the run has. A stop signal counts as late. */
    bool is_late;
    bool is_greedy;
};

struct vigil vigil_begin(pid_t id, uint32_t timeout_ms, uint64_t resident_limit_bytes);
uint64_t vigil_next_look_ns(const struct vigil *vigil);
bool vigil_goes_on(struct vigil *vigil);

#endif
