/* The tunables that a user might change, each with its reason. Other constants are beside their
 * use, and the sizes that the fuzzer and a compiled target must agree on are in protocol/. */
#ifndef MOBFUZZ_CONFIG_H
#define MOBFUZZ_CONFIG_H

#include <stdint.h>

#define MOBFUZZ_VERSION "0.1.0"

/* The AFL release whose interface we keep. Scripts read it from banners and fuzzer_stats. */
#define AFL_VERSION "2.57b"

/* AFL's limit, so that corpora move between the two fuzzers in both directions. */
#define INPUT_MAX_BYTES (1u << 20)

/* ---- MPMAB: choosing a combination ---- */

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

/* Added to an arm's score for each objective: enough to settle a near tie for the broader arm. */
#define MPMAB_OBJECTIVE_BONUS 0.02

/* The weight of a round's finds in its adaptive reward, beside 1 for its objectives. */
#define MPMAB_FINDS_WEIGHT 1.0

/* ---- MPMAB: energy, in runs per visit ---- */

/* Below the floor, choosing and loading a seed costs as much as fuzzing it. Above the ceiling, the
 * queue turns too slowly. */
#define ENERGY_FLOOR   32
#define ENERGY_CEILING 65536

/* The paper's energy before any objective has a mean. */
#define ENERGY_TYPICAL 1024

/* ---- Records ---- */

/* A heap or work record is kept if it beats the last by a twelfth, which makes about 8 entries for
 * each doubling. A program's own value often rises one hard step at a time, so up to
 * OWN_RECORD_STEP every step is kept. */
#define RECORD_STEP     12u
#define OWN_RECORD_STEP 256u

/* The sum of matched bytes rises by a few at a time, so its record must be beaten by only one part
 * in this many. */
#define CMP_RECORD_STEP 128u

/* ---- NIC ---- */

/* The paper's population and generations. The floor gives a tiny queue enough children to select
 * from; the ceilings keep a generation within one batch and its memory small. */
#define NIC_POPULATION_PERCENT   10
#define NIC_GENERATIONS          100
#define NIC_POPULATION_MIN       16
#define NIC_POPULATION_MAX       256
#define NIC_POPULATION_MAX_BYTES (4u << 20)

/* The most of a round that one start of NIC may take. It is also NIC's share of a plateau while it
 * yields as much as havoc, and that share moves within these bounds. The paper's has 5.7%. */
#define NIC_TIME_PERCENT     5
#define NIC_MIN_TIME_PERCENT 3
#define NIC_MAX_TIME_PERCENT 25

/* So many visits in a row without a new edge or a leap are a plateau. While edges come faster,
 * havoc on the new entries pays more than breeding does. */
#define NIC_PLATEAU_VISITS 4u

/* Crossover breaks most structured inputs, so half of the pairs are only mutated. */
#define NIC_CROSSOVER_PERCENT 50

/* Entries that one start of NIC may add to the queue as its front. They bring no new coverage. */
#define NIC_FRONT_MAX 8

/* ---- Mutation ---- */

/* A havoc stack holds up to 2^depth operators. The depth is 1 for the smallest inputs, and one more
 * for each fourfold size from HAVOC_SMALL_INPUT_BYTES up: a deep stack wipes out a small input. */
#define HAVOC_SMALL_INPUT_BYTES 8
#define HAVOC_MAX_DEPTH         5

/* How often a stack begins at the entry's diff range, and the furthest from it. Such mutants find
 * new edges about twice as often as the others, and the more often the nearer they are. */
#define HAVOC_DIFF_PERCENT 65
#define HAVOC_DIFF_BYTES   63

/* The greatest step of an arithmetic operator: counts and offsets are mostly wrong by a little. */
#define MUTATE_STEP_MAX 32

/* ---- Dictionaries ---- */

/* AFL's limit for a token, so that dictionaries serve both fuzzers. */
#define TOKEN_MAX_BYTES 128

/* Far above any real dictionary. A larger file was named by mistake. */
#define DICTIONARY_MAX_FILE_BYTES (16u << 20)

/* Automatic tokens. With more, the few that matter would hardly ever be drawn. */
#define DICTIONARY_MAX_CONSTANTS 4096
#define DICTIONARY_MAX_LEARNED   256

/* ---- Visits ---- */

/* An entry's first mutants are the likeliest to find something, so its first visit is short. Later
 * ones grow, but not so far that their finds wait long for a visit of their own. */
#define FIRST_VISIT_RUNS 96u
#define VISIT_MAX_RUNS   4096u

/* One visit in so many follows AFL's order instead, which in the end reaches every entry. */
#define VISITS_PER_ORDERED_VISIT 10u

/* While headroom is chosen, one visit in so many measures it, besides those to its own entries.
 * Measuring slows a run, and a new approach is seldom made by only one mutant. */
#define VISITS_PER_MEASURED_VISIT 4u

/* A new edge earns a visit 1. Other finds are far more common and earn less, unless they take an
 * objective a long way: a value that keeps doubling soon ends in a fault. */
#define REWARD_FOR_RECORD   0.1
#define REWARD_FOR_DOUBLING 2.0
#define REWARD_FOR_FAULT    1.0

/* ---- Timeouts ---- */

/* AFL's limit for seeds, which is also the most that the automatic timeout can be. */
#define SEED_TIMEOUT_MS 1000u

/* AFL's hang limit: a run that ends within it is slow, but no hang. */
#define HANG_TIMEOUT_MS 1000u

/* Second runs of timeouts, and of crashes like those that did not repeat, get this share of the
 * real time, and this much in advance so that the first few never wait. */
#define RERUN_TIME_PERCENT 5u
#define RERUN_ADVANCE_NS   UINT64_C(2000000000)

/* ---- Stack overflows ---- */

/* After the first stack overflow, deep entries wait while deep runs have had more than this share
 * of the time. That is still enough to find another recursion. */
#define OVERFLOW_TIME_PERCENT 5u

/* ---- Crashes that do not repeat ---- */

/* How many crashes that do not repeat get a folder with the inputs that came before them. Each
 * takes a search of many runs. */
#define SEQUENCES_MAX 20u

/* ---- Seeds and calibration ---- */

/* Runs of a seed, as in AFL, and of a find or under AFL_FAST_CAL. A find is calibrated only when it
 * is first chosen, which most never are. */
#define CALIBRATION_RUNS      8u
#define CALIBRATION_FAST_RUNS 3u

/* Runs after which an objective that has never had two values earns a warning. Sooner, the seeds
 * may just not have led anywhere yet. */
#define STILL_OBJECTIVE_RUNS 50000u

/* ---- Trimming ---- */

/* Trimming's share of the time. An entry that comes up while that is spent waits for a later visit.
 */
#define TRIM_TIME_PERCENT 10u

/* ---- The deterministic stage ---- */

/* Without -D: the deterministic stage's share of the time, and the most runs for one entry. Havoc
 * finds more per run, so the stage is there only for the few exact edits that chance is slow to
 * make. */
#define DETERMINISTIC_TIME_PERCENT 1u
#define DETERMINISTIC_SHORT_RUNS   8192u

/* As in AFL: the greatest number added or taken away, and the tokens tried at one position. */
#define DETERMINISTIC_ADD_MAX     35u
#define DETERMINISTIC_USER_TOKENS 200u
#define DETERMINISTIC_AUTO_TOKENS 50u

/* ---- Solving comparisons ---- */

/* Input-to-state's share of the time while it yields as much as havoc, and its bounds: on some
 * formats it finds far more, and on others far less. A smaller share loses crashes. Colorizing
 * costs many runs and finds little that the quick attempts have missed, so it gets only a small
 * share. */
#define COMPARE_TIME_PERCENT     50u
#define COMPARE_MIN_TIME_PERCENT 25u
#define COMPARE_MAX_TIME_PERCENT 75u
#define COLORIZE_TIME_PERCENT    8u

/* The most runs for one entry: to colorize it, and to try replacements. A large entry would
 * otherwise keep all the others waiting. */
#define COLORIZE_MAX_RUNS 256u
#define REPLACE_MAX_RUNS  1024u

/* ---- Havoc ---- */

/* Mutants that begin as a splice of two entries. Few, as a splice breaks most structured inputs. */
#define SPLICE_PERCENT 12u

/* Mutants that are a diff splice: the bytes that made another entry new, put where this one is new.
 * That keeps more structure than a splice, so it gets more. */
#define SPLICE_DIFF_PERCENT 20u

/* Mutants of an entry with a stack record that get one nesting operator and nothing else. Such an
 * entry is slow and gets few runs, which ordinary stacks would waste. */
#define NESTING_PERCENT 50u

/* ---- Sanitizer builds (-w) ---- */

/* Sanitizer builds may have SANITIZER_ENTRIES_PERCENT of the time while queue entries wait for
 * them, and fill SANITIZER_SAMPLE_PERCENT with other mutants. Either way the fast build keeps over
 * four fifths of its speed. */
#define SANITIZER_ENTRIES_PERCENT 10u
#define SANITIZER_SAMPLE_PERCENT  7u

/* ---- Sync and checkpoints ---- */

/* A look at peers with nothing new costs a few system calls each, so it can be frequent. With very
 * many, or over a network, a look waits while looks have had more than their share of the time. */
#define SYNC_SECONDS          2u
#define SYNC_TIME_PERCENT     5u
#define SYNC_MAX_REST_SECONDS 60u

/* How often the bitmap, the markers and pareto/ are brought up to date. That touches a file for
 * each change, and nothing is lost if it is late. */
#define CHECKPOINT_SECONDS 60u

/* AFL_EXIT_WHEN_DONE, as in AFL. */
#define DONE_CYCLES_WITHOUT_FINDS 100u

/* ---- Input files ---- */

/* Each seed takes about half a KiB of memory besides its bytes, and a run at every start. */
#define SEEDS_MAX 1000000u

/* ---- The queue ---- */

/* Holds 100,000 entries of 1 KiB, and leaves most of a 512 MiB budget to the rest. */
#define QUEUE_CACHE_BYTES (128u << 20)

/* AFL's chances of skipping an entry: any other while a favourite waits for its first visit; then
 * one that is not favoured, if it is new (after the first cycle) or old. A queue no longer than
 * SKIP_MIN_QUEUE is cheap to visit whole. */
#define SKIP_FOR_FAVOURITE_PERCENT 99u
#define SKIP_NEW_PERCENT           75u
#define SKIP_OLD_PERCENT           95u
#define SKIP_MIN_QUEUE             10u

/* ---- The output folder ---- */

/* AFL's line between a trial, which a fresh start overwrites, and a campaign, which it refuses to.
 */
#define OVERWRITE_MAX_SECONDS 1500u

/* AFL's caps on the files that one process saves, so that a shallow bug cannot fill the disk. */
#define CRASHES_MAX 5000u
#define HANGS_MAX   500u

/* Crashes that do not repeat are clues, and some are as good as many. Beyond
 * UNCONFIRMED_ALIKE_MAX, one must have a new trace too, so that a common one cannot crowd out the
 * rest. */
#define UNCONFIRMED_MAX       500u
#define UNCONFIRMED_ALIKE_MAX 100u

/* ---- Reports ---- */

/* Rows of plot_data are at least this far apart, as in AFL. fuzzer_stats is rewritten as often,
 * since a script that watches it should not wait a minute for news. */
#define REPORT_FILES_MS 5000

/* ---- The fork server ---- */

/* How long a target has to act on AFL_KILL_SIGNAL before SIGKILL follows. */
#define KILL_GRACE_MS 100

/* A harness's way to its loop, and from there to its exit, is no part of any run. Each gets this
 * long, however short the timeout. */
#define HARNESS_SETUP_MS 5000

/* ---- The reset worker ---- */

/* A program with more initialised memory than this uses fork, as reset keeps a copy of it. */
#define RESET_MAX_IMAGE_BYTES (1u << 30)

/* ---- Executors ---- */

/* An executor returns this often, so that the screen, the round and a stop signal are served. */
#define EXECUTOR_SLICE_MS 100

/* From exec to the fork server's hello. A large sanitizer build on a busy machine needs seconds. */
#define START_TIMEOUT_MS 10000

/* Some sanitizers fail to start now and then, depending on where the kernel put things. One
 * that fails every other time outlasts this many once in 65,536 starts. */
#define START_ATTEMPTS 16

/* A server that makes no progress for this long beyond the timeout is taken for dead. */
#define SERVER_PATIENCE_MS 10000

/* The real memory that a run may take. Ordinary runs need far less, and a machine with 4 GiB for
 * each core stays clear of the kernel's own killer. */
#define RESIDENT_LIMIT_BYTES (UINT64_C(2) << 30)

/* Reset is compared with fork after each of the first batches, and then for this share of the
 * time. A difference must repeat this often, each time between two forks that agree: a program
 * that takes one of two paths at random gets that far once in 65,536 tries. */
#define AUDIT_FIRST_BATCHES 8
#define AUDIT_TIME_PERCENT  1
#define AUDIT_REPEATS       8

/* ---- Stack depth ---- */

/* Taken as the size of the main stack under `ulimit -s unlimited`. A frame that claims to be
 * larger comes from a corrupt length. */
#define STACK_MAX_BYTES (1u << 30)

/* ---- Comparisons ---- */

/* The most bytes that count at one call such as strcmp. Keywords and magic numbers are shorter,
 * and each further byte could add a queue entry. */
#define COMPARE_MAX_BYTES 32u

/* ---- libFuzzer harnesses ---- */

/* Inputs per process. A new process costs as much as some thousands of trivial runs, so this many
 * hide it, while a harness that leaks still gets a fresh start now and then. */
#define HARNESS_ITERATIONS 1000000u

/* ---- Coverage through -fsanitize-coverage hooks ---- */

/* GCC does not number its blocks, so edges are hashed into this many chunks per module. Four make
 * AFL's 65,536 counters; more would collide less and be slower to scan. */
#define HASHED_CHUNKS 4u

/* ---- Companion commands ---- */

/* AFL's limit for one run of afl-tmin and afl-analyze. */
#define TOOL_TIMEOUT_MS 1000u

/* afl-triage: a run has room for a sanitizer build to fill its memory. A crash gets a second try
 * before it is said not to repeat. Where inputs are only slow, a few are waited for, in case
 * another is endless. */
#define TRIAGE_TIMEOUT_MS       10000u
#define TRIAGE_ATTEMPTS         2u
#define TRIAGE_MINIMISE_SECONDS 10
#define TRIAGE_WAITS_PER_PLACE  3u

/* A function with arguments and no more statements than this is a helper: its caller is blamed. */
#define TRIAGE_HELPER_STATEMENTS 6u

#endif
