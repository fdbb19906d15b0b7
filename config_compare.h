/* Tunables of operand logging and of the stage that solves comparisons. */
#ifndef MOBFUZZ_CONFIG_COMPARE_H
#define MOBFUZZ_CONFIG_COMPARE_H

/* Operand logging */

/* A site logs its first turns only, so that a loop cannot fill the log. */
#define LOG_TURNS_PER_SITE 16u

/* A switch logs a comparison for each case, and stops at the turn that takes it past this many. */
#define LOG_CASES_PER_SITE 128u

/* Solving comparisons */

/* The stage takes an entry that is favoured or brought an edge while it has had at most the first
 * share of the campaign's time, and any other while it has had at most the second. It finds more
 * per run than havoc does, and uses up its share only while such entries keep coming. */
#define COMPARE_FAVOURED_PERCENT 50u
#define COMPARE_OTHERS_PERCENT   10u

/* The most runs for one entry: to colour it, and to try replacements. */
#define COLOUR_MAX_RUNS  256u
#define REPLACE_MAX_RUNS 1024u

/* So few replacements are cheaper to try than to sift by colouring. */
#define REPLACE_WITHOUT_COLOUR 64u

/* The most places tried for one operand. A value that is in more is probably in none. */
#define OPERAND_MAX_PLACES 8u

/* Each search for an operand reads the whole input. An entry gets as many as read this much, which
 * takes about as long as its runs, but a huge one still gets a few. */
#define SEARCH_MAX_BYTES (4u << 20)
#define SEARCH_MIN_COUNT 32u

/* After this many tries, each from another value, a comparison is left to the cmp objective. */
#define GOAL_MAX_ATTEMPTS 16u

/* Attempts are counted in a table of this size, by hash. */
#define GOAL_SLOTS (1u << 20)

/* When this many pairs of operands have been tried, all attempts are forgotten. That bounds the
 * memory, and gives a long campaign second chances. */
#define TRIED_MAX_PAIRS (1u << 19)

/* An integer joins the dictionary if this many of its bytes are neither 00 nor ff. Others are
 * mostly limits and masks. */
#define MAGIC_MIN_BYTES 3u

#endif
