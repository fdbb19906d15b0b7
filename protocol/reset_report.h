/* What a reset worker tells the fuzzer, beyond its runs' results. */
#ifndef MOBFUZZ_PROTOCOL_RESET_REPORT_H
#define MOBFUZZ_PROTOCOL_RESET_REPORT_H

#include <limits.h>
#include <stdint.h>

#define RELEASE_MAX_FRAMES 12

struct reset_report {
    uint64_t upkeep_ns;   /* of starting, restoring and ending workers; the fuzzer zeroes it */
    uint32_t had_threads; /* the last run started some */

    /* Why a run was last released. */
    uint32_t signal; /* 0 if it was for the call */
    uint32_t call;

    /* Where, innermost first. The fuzzer must ask before the server takes its snapshot. */
    uint32_t wants_frames;
    uint32_t frame_count;
    struct release_frame {
        uint64_t offset;
        char module[PATH_MAX];
    } frames[RELEASE_MAX_FRAMES];
};

#endif
