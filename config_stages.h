/* Tunables of the stages. */
#ifndef MOBFUZZ_CONFIG_STAGES_H
#define MOBFUZZ_CONFIG_STAGES_H

#include "base/clock.h"

/* The virtual clock */

/* What a run costs in itself, per unit of work and per byte of input or stack. Roughly the real
 * costs under the reset executor, so that a virtual round holds about as many runs as a real one.
 */
#define VIRTUAL_RUN_NS     UINT64_C(10000)
#define VIRTUAL_WORK_NS    UINT64_C(5)
#define VIRTUAL_BYTE_NS    UINT64_C(1)
#define VIRTUAL_TIMEOUT_NS (100 * NS_PER_MS)

/* Batches and visits */

/* A batch should take about this long: long enough to hide the hand-off, and short enough that
 * little is thrown away when a stage's time is up. */
#define BATCH_TARGET_NS (10 * NS_PER_MS)
#define BATCH_MIN_RUNS  4u

/* A stage that is given some number of runs may take this many times as long as that many typical
 * runs. An entry that is slower still gets fewer runs, and cannot take over the campaign. */
#define SLOW_ENTRY_SLACK 3.0

/* The least that a visit is cut to while favourites wait: one full batch. */
#define HURRIED_VISIT_MIN_RUNS 256u

/* The weight of each visit in the typical time of a run, which is a running geometric mean. */
#define TYPICAL_RUN_WEIGHT 0.02

/* Timeouts */

/* AFL's limit for seeds, which is also the most that the automatic timeout can be. */
#define SEED_TIMEOUT_MS 1000u

/* AFL's hang limit: a run that ends within it is slow, but no hang. */
#define HANG_TIMEOUT_MS 1000u

/* The automatic timeout is a multiple of this, as in AFL. */
#define TIMEOUT_STEP_MS 20u

/* Timeouts are the one thing that the virtual clock cannot make repeat, so there the automatic one
 * stays far from ordinary runs. */
#define VIRTUAL_MIN_TIMEOUT_MS 200u

/* From this depth on, touching the stack's pages is itself enough to explain a slow run. */
#define DEEP_STACK_BYTES (256u << 10)

/* The limit for a deep entry's mutants, as a multiple of its own time: room to double in depth. */
#define DEEP_TIMEOUT_FACTOR 4u

/* Second runs of timeouts, and of crashes like those that did not repeat, get this share of the
 * real time, and this much in advance so that the first few never wait. */
#define RERUN_TIME_PERCENT 5u
#define RERUN_ADVANCE_NS   (2 * NS_PER_SECOND)

/* Seeds and calibration */

/* Runs of a seed, as in AFL, and of a find or under AFL_FAST_CAL. A find is calibrated only when it
 * is first chosen, which most never are. */
#define CALIBRATION_RUNS      8u
#define CALIBRATION_FAST_RUNS 3u

/* Seeds that are calibrated at the start, which is enough to set the timeout. The others are run
 * once then, and calibrated as finds are. */
#define SEEDS_CALIBRATED_AT_START 32u

/* Seeds that are tried in search of one that ends normally, to test the input file with. */
#define SEEDS_TRIED_AS_TYPICAL 4u

/* Bad seeds that get a warning each. The rest are counted. */
#define BAD_SEED_WARNINGS 100u

/* Runs after which an objective that has never had two values earns a warning. */
#define STILL_OBJECTIVE_RUNS 50000u

/* Trimming */

/* Blocks halve from the first part of the input to the last, and are never under the least size.
 * That is about 250 runs, a quarter of a typical visit. */
#define TRIM_FIRST_PARTS     8u
#define TRIM_LAST_PARTS      128u
#define TRIM_MIN_BLOCK_BYTES 4u
#define TRIM_RUNS            512u

/* The most that one batch of candidates may hold. It makes the blocks of a huge input coarser. */
#define TRIM_BATCH_BYTES (16u << 20)

/* Trimming's share of the time. An entry that comes up while that is spent waits for a later visit.
 */
#define TRIM_TIME_PERCENT 10u

/* The deterministic stage */

/* Without -D: its share of the time, and the most runs for one entry. Havoc finds more per run, so
 * the stage is there only for the few exact edits that chance is slow to make. */
#define DETERMINISTIC_TIME_PERCENT 4u
#define DETERMINISTIC_SHORT_RUNS   8192u

/* Without -D a walk ends after this many runs without a find. On an entry much like one that has
 * been walked, the same edits find nothing more. */
#define DETERMINISTIC_PATIENCE_RUNS 1024u

/* Without -D only an input's first bytes are walked, where its headers are. */
#define DETERMINISTIC_SHORT_BYTES 512u

/* As in AFL: the greatest number added or taken away, and the tokens tried at one position. */
#define DETERMINISTIC_ADD_MAX     35u
#define DETERMINISTIC_USER_TOKENS 200u
#define DETERMINISTIC_AUTO_TOKENS 50u

/* With -D, bytes are judged to matter in blocks of this size, and all those of a short input do.
 * A byte that has no effect alone often has one along with its neighbours. */
#define EFFECT_BLOCK_BYTES     8u
#define EFFECT_MIN_INPUT_BYTES 128u

/* The sizes of a token that is learned from bit flips. Shorter ones are found by chance, and longer
 * ones are checksummed blocks. */
#define LEARNED_TOKEN_MIN_BYTES 3u
#define LEARNED_TOKEN_MAX_BYTES 32u

/* Havoc */

/* Mutants that begin as a splice of two entries. */
#define SPLICE_PERCENT 12u

/* Mutants that share one donor. Choosing a donor may mean reading a file. */
#define MUTANTS_PER_DONOR 16u

/* Sync and checkpoints */

/* A look at peers with nothing new costs a few system calls each, so it can be frequent. */
#define SYNC_SECONDS 5u

/* How often the state file, the bitmap, the markers and pareto/ are brought up to date. */
#define CHECKPOINT_SECONDS 60u

/* AFL_EXIT_WHEN_DONE, as in AFL. */
#define DONE_CYCLES_WITHOUT_FINDS 100u

#endif
