/* Tunables of MPMAB, NIC, the mutator and dictionaries. */
#ifndef MOBFUZZ_CONFIG_ALGORITHM_H
#define MOBFUZZ_CONFIG_ALGORITHM_H

/* MPMAB: choosing a combination */

/* The paper's values: a round's length, the weight of speed in equation 2, the weight of
 * exploration in equation 4, and the change from one round to the next that starts NIC. */
#define MPMAB_ROUND_SECONDS 60
#define MPMAB_LAMBDA        0.1
#define MPMAB_PAPER_GAMMA   0.01
#define MPMAB_NIC_THRESHOLD (-0.15)

/* Adaptive rewards are ratios near 1 that differ by tenths, so exploration must be worth a tenth.
 */
#define MPMAB_ADAPTIVE_GAMMA 0.1

/* Each round, older rewards keep this share of their weight: a memory of about 33 rounds, in which
 * each of MPMAB_DISCOUNT_ARMS arms can be tried a few times. More arms get a longer memory. */
#define MPMAB_DISCOUNT      0.97
#define MPMAB_DISCOUNT_ARMS 7

/* The same for the baseline that a round is compared with. Stack and cmp values rise under any arm,
 * and a baseline that lagged far behind would credit the rise to whichever arm came last. */
#define MPMAB_BASELINE_DISCOUNT 0.95

/* Per objective of an arm. Enough to settle a near tie in favour of the broader arm. */
#define MPMAB_OBJECTIVE_BONUS 0.02

/* A value counts as at most this many times its baseline, and at least the inverse, so that one
 * odd round or one very deep seed cannot decide the next hour. */
#define MPMAB_RATIO_LIMIT 4.0

/* With more arms than this, the adaptive pioneer stage plays only all objectives together and each
 * alone: a shorter share of one round would measure noise. */
#define MPMAB_PIONEER_MAX_ARMS 15

/* MPMAB: energy, in runs per visit */

/* Below the floor, choosing and loading a seed costs as much as fuzzing it. Above the ceiling, the
 * queue turns too slowly. */
#define ENERGY_FLOOR   32
#define ENERGY_CEILING 65536

/* Equation 6 spans 3 to 600,000 on real programs, for no better reason than their units. Policies
 * other than paper take its geometric mean with this, which gives 55 to 25,000. */
#define ENERGY_TYPICAL 1024

/* AFL's rule: the runs for a score of 100%, and the greatest score as a multiple of that. */
#define ENERGY_AFL_RUNS      256
#define ENERGY_AFL_MAX_SCORE 16

/* A visit lasts at most this part of a full round, so that a round's values come from many seeds.
 */
#define VISITS_PER_ROUND_MIN 60

/* NIC */

/* The paper's population and generations. The floor gives a tiny queue enough children to select
 * from; the ceilings keep a generation within one batch and its memory small. */
#define NIC_POPULATION_PERCENT   10
#define NIC_GENERATIONS          100
#define NIC_POPULATION_MIN       16
#define NIC_POPULATION_MAX       256
#define NIC_POPULATION_MAX_BYTES (4u << 20)

/* The part of a full round that one start of NIC may take. In the paper it has 5.7% of all runs. */
#define NIC_TIME_PERCENT 5

/* Crossover breaks most structured inputs, so half of the pairs are only mutated. */
#define NIC_CROSSOVER_PERCENT 50

/* Operators per child. With few, the credit for a gain goes to one that earned it. */
#define NIC_STACK_MAX 2

/* Positions are learned as this many equal parts of an input, since inputs differ in length. */
#define NIC_POSITION_PARTS 16

/* Counts are halved when their sum passes this, so that old lessons fade. With about 200 of weight
 * in the operator table, a sixth of the draws still ignore what was learned. */
#define NIC_COUNT_LIMIT 1024

/* Entries that one start may add to the queue as its front. They bring no new coverage. */
#define NIC_FRONT_MAX 8

/* Mutation */

/* A havoc stack holds up to 2^depth operators. The depth is 1 for the smallest inputs, and one more
 * for each fourfold size from HAVOC_SMALL_INPUT_BYTES up: a deep stack wipes out a small input. */
#define HAVOC_SMALL_INPUT_BYTES 8
#define HAVOC_MAX_DEPTH         5

/* How often an operator works within HAVOC_NEARBY_BYTES of the one before. Fields that must change
 * together, such as a tag and its length, are usually neighbours. */
#define HAVOC_NEARBY_PERCENT 25
#define HAVOC_NEARBY_BYTES   16

/* The greatest step of an arithmetic operator: counts and offsets are mostly wrong by a little. */
#define MUTATE_STEP_MAX 32

/* Most blocks are at most this long. One in MUTATE_LONG_BLOCK_ODDS may be as long as the input. */
#define MUTATE_SHORT_BLOCK_BYTES 32
#define MUTATE_LONG_BLOCK_ODDS   8

/* A nesting operator adds up to the input's size, or up to MUTATE_NEST_BYTES if that is more. One
 * in MUTATE_NEST_LEAP_ODDS may add MUTATE_NEST_LEAP times as much. So depth can multiply from find
 * to find, while long inputs, which run slowly, stay rare. */
#define MUTATE_NEST_BYTES     128
#define MUTATE_NEST_LEAP      32
#define MUTATE_NEST_LEAP_ODDS 32

/* Dictionaries */

/* AFL's limit for a token. */
#define TOKEN_MAX_BYTES 128

/* Far above any real dictionary. A larger file was named by mistake. */
#define DICTIONARY_MAX_FILE_BYTES (16u << 20)

/* Bad lines or files of one dictionary that get a warning each. The rest are counted. */
#define DICTIONARY_MAX_WARNINGS 10

/* Automatic tokens. With more, the few that matter would hardly ever be drawn. */
#define DICTIONARY_MAX_CONSTANTS 4096
#define DICTIONARY_MAX_LEARNED   256

/* Mutator libraries */

/* How often a library's havoc mutation is applied if it does not say, as in AFL++. */
#define CUSTOM_HAVOC_PERCENT 6

#endif
