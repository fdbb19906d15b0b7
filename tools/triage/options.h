/* What the commands that triage take from the user. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_OPTIONS_H
#define MOBFUZZ_TOOLS_TRIAGE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/options.h"
#include "executor/target_options.h"

struct triage_options {
    const char *folder;
    struct target_config target; /* its argv is empty unless a program was given */
    struct timeout_option timeout;
    struct path_list sanitizer_builds;
    const char *bug_folder;
    const char *ticket_folder;
    const char *known_folder;
    bool skips_hangs;
    bool needs_hangs; /* it is an error if they cannot be run, though there is no crash */
    uint32_t depth;
    double minimise_seconds;
};

struct triage_options triage_options_default(void);
struct option_table triage_options_table(struct triage_options *options);

#endif
