/* Tunables of operand logging and of the stage that solves comparisons. */
#ifndef MOBFUZZ_CONFIG_COMPARE_H
#define MOBFUZZ_CONFIG_COMPARE_H

/* Operand logging */

/* A site logs its first turns only, so that a loop cannot fill the log. */
#define LOG_TURNS_PER_SITE 16u

/* A switch logs a comparison for each case, and stops at the turn that takes it past this many. */
#define LOG_CASES_PER_SITE 128u

#endif
