/* The options and variables that say how to run the target, the same in every command that does. */
#ifndef MOBFUZZ_EXECUTOR_TARGET_OPTIONS_H
#define MOBFUZZ_EXECUTOR_TARGET_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/options.h"
#include "executor/target_config.h"

/* -f, -m, -Q, --executor and the variables. List it after the command's own table, whose rows then
 * win. The command sets argv, and has its own rows for -t, -e and -n, which differ between them. */
struct option_table target_options(struct target_config *config);

struct timeout_option {
    uint32_t ms; /* 0 after "none" */
    bool given;
    bool skip_slow_seeds; /* it ended in + */
};

/* Fills a struct timeout_option from "250", "250+" or "none". The row's min is the least number of
 * milliseconds. */
option_parser parse_timeout;

#endif
