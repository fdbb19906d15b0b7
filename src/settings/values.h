/* Parsers for the values that only afl-fuzz takes, with the type of field that each fills. */
#ifndef MOBFUZZ_SETTINGS_VALUES_H
#define MOBFUZZ_SETTINGS_VALUES_H

#include "base/options.h"

option_parser parse_instance;        /* struct instance, from -M or -S */
option_parser parse_deterministic;   /* enum deterministic_effort, from -d, -z or -D */
option_parser parse_jobs;            /* uint32_t, from a number or auto */
option_parser parse_optional_number; /* struct optional_number */
option_parser parse_extension;       /* const char *, without the dot */
option_parser parse_input_size;      /* uint32_t, cut to INPUT_MAX_BYTES with a warning */
option_parser parse_budget;          /* uint64_t. 0, "stop at once" in AFL++, becomes 1. */

#endif
