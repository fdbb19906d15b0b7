/* Every tunable of MobFuzz, with its reason. Sizes that the fuzzer and a compiled target must
 * agree on are not tunable: they are in llvm_mode/protocol.h. */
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

/* ---- MPMAB: energy, in runs per visit ---- */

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
 * A short --round does not push that below the second figure, which a stage needs for its work. */
#define VISITS_PER_ROUND_MIN 60
#define VISIT_LIMIT_MIN_MS   200

/* ---- Records ---- */

/* A heap or work record is kept if it beats the last by a twelfth, which makes about 8 entries for
 * each doubling. A program's own value often rises one hard step at a time, so up to the second
 * figure every step is kept. */
#define RECORD_STEP     12u
#define OWN_RECORD_STEP 256u

/* The same for the sum of matched bytes, which rises by a few at a time. */
#define CMP_RECORD_STEP 128u

/* ---- NIC ---- */

/* The paper's population and generations. The floor gives a tiny queue enough children to select
 * from; the ceilings keep a generation within one batch and its memory small. */
#define NIC_POPULATION_PERCENT   10
#define NIC_GENERATIONS          100
#define NIC_POPULATION_MIN       16
#define NIC_POPULATION_MAX       256
#define NIC_POPULATION_MAX_BYTES (4u << 20)

/* The part of a full round that one start of NIC may take. In the paper it has 5.7% of all runs. */
#define NIC_TIME_PERCENT 5

/* Under the tuned policies the population is this many of the newest entries, and NIC ends after so
 * many generations without a find or a record. A random tenth, bred for 100 generations, is soon
 * all alike. */
#define NIC_NEWEST_PARENTS       32u
#define NIC_PATIENCE_GENERATIONS 6u

/* There, a child that does nothing new may be only this many times as fast as its ancestor. */
#define NIC_MAX_SPEEDUP 1.25

/* The changes that are made near a parent's focus, if it has one. */
#define NIC_FOCUS_PERCENT 80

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

/* ---- Mutation ---- */

/* A havoc stack holds up to 2^depth operators. The depth is 1 for the smallest inputs, and one more
 * for each fourfold size from HAVOC_SMALL_INPUT_BYTES up: a deep stack wipes out a small input. */
#define HAVOC_SMALL_INPUT_BYTES 8
#define HAVOC_MAX_DEPTH         5

/* How often an operator works within HAVOC_NEARBY_BYTES of the one before. Fields that must change
 * together, such as a tag and its length, are usually neighbours. */
#define HAVOC_NEARBY_PERCENT 25
#define HAVOC_NEARBY_BYTES   16

/* How often a stack begins at the entry's focus, and the furthest from it. Such mutants find new
 * edges about twice as often as the others, and the more often the nearer they are. */
#define HAVOC_FOCUS_PERCENT 65
#define HAVOC_FOCUS_BYTES   63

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

/* ---- Dictionaries ---- */

/* AFL's limit for a token. */
#define TOKEN_MAX_BYTES 128

/* Far above any real dictionary. A larger file was named by mistake. */
#define DICTIONARY_MAX_FILE_BYTES (16u << 20)

/* Bad lines or files of one dictionary that get a warning each. The rest are counted. */
#define DICTIONARY_MAX_WARNINGS 10

/* Automatic tokens. With more, the few that matter would hardly ever be drawn. */
#define DICTIONARY_MAX_CONSTANTS 4096
#define DICTIONARY_MAX_LEARNED   256

/* ---- Mutator libraries ---- */

/* How often a library's havoc mutation is applied if it does not say, as in AFL++. */
#define CUSTOM_HAVOC_PERCENT 6

/* ---- The virtual clock ---- */

/* What a run costs in itself, per unit of work and per byte of input or stack. Roughly the real
 * costs under the reset executor, so that a virtual round holds about as many runs as a real one.
 */
#define VIRTUAL_RUN_NS     UINT64_C(10000)
#define VIRTUAL_WORK_NS    UINT64_C(5)
#define VIRTUAL_BYTE_NS    UINT64_C(1)
#define VIRTUAL_TIMEOUT_NS UINT64_C(100000000)

/* ---- Batches and visits ---- */

/* A batch should take about this long: long enough to hide the hand-off, and short enough that
 * little is thrown away when a stage's time is up. */
#define BATCH_TARGET_NS UINT64_C(10000000)
#define BATCH_MIN_RUNS  4u

/* A stage that is given some number of runs may take this many times as long as that many typical
 * runs. An entry that is slower still gets fewer runs, and cannot take over the campaign. */
#define SLOW_ENTRY_SLACK 3.0

/* An entry's first mutants are the likeliest to find something, so its first visit is this short,
 * and each later one about doubles what it has had. */
#define FIRST_VISIT_RUNS 96u

/* The weight of each visit in the typical time of a run, which is a running geometric mean. */
#define TYPICAL_RUN_WEIGHT 0.02

/* ---- Choosing an entry by its promise ---- */

/* One visit in so many follows AFL's order instead, which in the end reaches every entry. */
#define VISITS_PER_ORDERED_VISIT 5u

/* The effort, in full visits, that a new entry counts as having had. About one first visit. */
#define FIRST_EFFORT 0.25

/* The least effort that a visit counts as, even if a user's library made no mutant. */
#define VISIT_MIN_EFFORT 0.02

/* New edges add to an entry's worth up to this many. The first seed's are its whole trace. */
#define WORTH_MAX_EDGES 100u

/* Climbers that are remembered, and the worth of one that is level with the record. A favourite is
 * worth 1 and the root of the number of edges that it brought. */
#define CLIMBERS_MAX  256u
#define CLIMBER_WORTH 5.0

/* A record holder is worth one more for every so many favourites. That keeps its share of the time
 * near 2% however large the program is. */
#define FAVOURITES_PER_HOLDER_WORTH 16.0

/* Functions whose stack records are followed. The deepest entry of one gains the second figure each
 * time that it has risen through known code, up to the third. */
#define RECURSIONS_MAX      256u
#define WORTH_PER_RISE      4u
#define RECURSION_MAX_WORTH 16u

/* All of them together are worth at most one such, and this much more for each favourite. That is
 * about a seventh of what the favourites are worth. */
#define RECURSION_WORTH_PER_FAVOURITE 0.5

/* ---- Timeouts ---- */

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
#define RERUN_ADVANCE_NS   UINT64_C(2000000000)

/* ---- Stack overflows ---- */

/* A crash with this much of the stack's limit in use is an overflow. The rest is for the variables
 * and arguments above main, and for frames in libraries. */
#define OVERFLOW_STACK_PERCENT 90u

/* Saved for each deepest function. The second is in case the first barely overflows. */
#define OVERFLOWS_PER_FUNCTION 2u

/* After the first, deep entries wait while deep runs have had more than this share of the time.
 * That is still enough to find another recursion. */
#define OVERFLOW_TIME_PERCENT 5u

/* ---- Crashes that do not repeat ---- */

/* Those that get a folder with the inputs that came before. */
#define STUDIED_CRASHES_MAX 20u

/* The inputs replayed before such a crash, which is under the usual count of an __AFL_LOOP. */
#define STUDY_MAX_INPUTS 900u

/* The search for them holds up the campaign and its reports. */
#define STUDY_MAX_MS 3000u

/* ---- Seeds and calibration ---- */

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

/* ---- Trimming ---- */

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

/* ---- The deterministic stage ---- */

/* Without -D: its share of the time, and the most runs for one entry. Havoc finds more per run, so
 * the stage is there only for the few exact edits that chance is slow to make. */
#define DETERMINISTIC_TIME_PERCENT 1u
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

/* ---- Operand logging ---- */

/* A site logs its first turns only, so that a loop cannot fill the log. */
#define LOG_TURNS_PER_SITE 16u

/* A switch logs a comparison for each case, and stops at the turn that takes it past this many. */
#define LOG_CASES_PER_SITE 128u

/* ---- Solving comparisons ---- */

/* The stage finds more per run than havoc does, so it may have most of the time. It uses that up
 * only while entries with new edges keep coming. Colouring costs many runs and finds little that
 * guessing has missed, so the thorough attempts get only the second share. */
#define COMPARE_TIME_PERCENT  75u
#define THOROUGH_TIME_PERCENT 8u

/* The most runs for one entry: to colour it, and to try replacements. */
#define COLOUR_MAX_RUNS  256u
#define REPLACE_MAX_RUNS 1024u

/* So few replacements are cheaper to try than to sift by colouring. */
#define REPLACE_WITHOUT_COLOUR 64u

/* The most places tried for one operand, in a thorough attempt and in a guess. A value that is in
 * more is probably in none. */
#define OPERAND_MAX_PLACES 8u
#define GUESS_MAX_PLACES   3u

/* Each search for an operand reads the whole input. An entry gets as many as read this much, which
 * takes about as long as its runs, but a huge one still gets a few. */
#define SEARCH_MAX_BYTES (4u << 20)
#define SEARCH_MIN_COUNT 32u

/* The first attempt at a comparison is the likeliest by far. After this many, each from another
 * value, half of the further chances are taken, and that share falls with the square. */
#define GOAL_EAGER_ATTEMPTS 2u

/* After a wider change than this, there is no telling which byte a comparison wants next. */
#define SWEEP_MAX_CHANGE_BYTES 4u

/* Attempts are counted in a table of this size, by hash. */
#define GOAL_SLOTS (1u << 20)

/* When this many pairs of operands have been tried, all attempts are forgotten. That bounds the
 * memory, and gives a long campaign second chances. */
#define TRIED_MAX_PAIRS (1u << 19)

/* An integer joins the dictionary if this many of its bytes are neither 00 nor ff. Others are
 * mostly limits and masks. */
#define MAGIC_MIN_BYTES 3u

/* ---- Havoc ---- */

/* Mutants that begin as a splice of two entries. */
#define SPLICE_PERCENT 12u

/* Mutants that are a graft: the bytes that made another entry new, put where this one is new. */
#define GRAFT_PERCENT 20u

/* Mutants of an entry with a stack record that get one nesting operator and nothing else. */
#define DEEPEN_PERCENT 50u

/* How often that operator goes where the input repeats itself, and the places that are looked at to
 * find such a one. */
#define DEEPEN_REPETITION_PERCENT 75u
#define DEEPEN_REPETITION_TRIES   32u

/* Mutants that share one donor. Choosing a donor may mean reading a file. */
#define MUTANTS_PER_DONOR 16u

/* ---- Sanitizer builds (-w) ---- */

/* They may have the first share of the campaign's time while queue entries wait for them, and fill
 * the second with other mutants. Either way the fast build keeps over four fifths of its speed. */
#define SANITIZER_ENTRIES_PERCENT 10u
#define SANITIZER_SAMPLE_PERCENT  7u

/* Few enough that the share is not overdrawn by much. */
#define SANITIZER_BATCH_RUNS 32u

/* How much slower than the fast build a sanitizer build is at worst, for its timeout, and usually,
 * for the virtual clock. */
#define SANITIZER_TIMEOUT_FACTOR 10u
#define SANITIZER_VIRTUAL_FACTOR 3u

/* Behaviours that are remembered as checked. Beyond this all are forgotten, to bound the memory. */
#define SANITIZER_MAX_BEHAVIOURS (1u << 18)

/* How long a campaign that has ended goes on checking its last entries. */
#define SANITIZER_FINAL_MS 3000u

/* ---- Sync and checkpoints ---- */

/* A look at peers with nothing new costs a few system calls each, so it can be frequent. With very
 * many, or over a network, the rest after a look is this many times as long as that took. */
#define SYNC_SECONDS          2u
#define SYNC_REST_FACTOR      20u
#define SYNC_MAX_REST_SECONDS 60u

/* How often the bitmap, the markers and pareto/ are brought up to date. */
#define CHECKPOINT_SECONDS 60u

/* AFL_EXIT_WHEN_DONE, as in AFL. */
#define DONE_CYCLES_WITHOUT_FINDS 100u

/* ---- Input files ---- */

/* Skipped files named one by one, for each reason. More would scroll the rest of start-up away. */
#define SKIPPED_FILE_WARNINGS 5u

/* Each seed takes about half a KiB of memory besides its bytes, and a run at every start. */
#define SEEDS_MAX 1000000u

/* ---- The queue ---- */

/* Holds 100,000 entries of 1 KiB, and leaves most of a 512 MiB budget to the rest. */
#define QUEUE_CACHE_BYTES (128u << 20)

/* Each run pays for this many steps, of about a nanosecond, of bringing the favoured set up to
 * date. That keeps it under 1% of the time of even a very fast target. */
#define COVER_STEPS_PER_RUN 16u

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

/* How long, and how often, a folder that is in use is tried again. */
#define LOCK_PATIENCE_MS 1000u
#define LOCK_NAP_MS      20u

/* The kernel's limit for a path, less an instance's name, the deepest sub-folder and a file's name.
 */
#define OUTPUT_PATH_MAX_BYTES 3700u

/* AFL's caps on the files that one process saves, so that a shallow bug cannot fill the disk. */
#define CRASHES_MAX 5000u
#define HANGS_MAX   500u

/* Crashes that do not repeat are clues, and some are as good as many. Once there are as many as the
 * second figure, one must have a new trace too, so that a common one cannot crowd out the rest. */
#define UNCONFIRMED_MAX       500u
#define UNCONFIRMED_ALIKE_MAX 100u

/* Of a seed's or peer's name within an entry's. Leaves room for the other fields in 255 bytes. */
#define NAME_TEXT_MAX_BYTES 200u

/* The number and sizes of the learned tokens that AFL reads back. */
#define SAVED_TOKENS_MAX      50u
#define SAVED_TOKEN_MIN_BYTES 3u
#define SAVED_TOKEN_MAX_BYTES 32u

/* Far above what we write. They only stop a stray file from filling memory. */
#define STATS_FILE_MAX_BYTES (4u << 20)
#define STATE_FILE_MAX_BYTES (256u << 20)

/* ---- Sync ---- */

/* A folder can change again without its time changing, within the file system's resolution. The
 * coarsest in use is two seconds. */
#define SYNC_SETTLE_SECONDS 2u

/* A peer's file that has not been written for this long is taken to be complete. */
#define SYNC_COMPLETE_SECONDS 60u

/* Files of one peer that have been hinted at but are not there, and are looked for again each time.
 */
#define SYNC_AWAITED_FILES 256u

/* Listing a peer whose change no hint explains gets one part in this many of the time, and this
 * much in advance so that the first few never wait. */
#define SYNC_URGENT_TIME_PARTS 25u
#define SYNC_URGENT_ADVANCE_NS UINT64_C(1000000000)

/* Listing one whose hints seem complete is only a safety net: no oftener than this, and within one
 * part in this many of the time. */
#define SYNC_ROUTINE_SECONDS    600u
#define SYNC_ROUTINE_TIME_PARTS 500u

/* ---- Options ---- */

/* A name is suggested if it is one edit from what was typed, and one more for every so many
 * letters. Beyond three edits, one AFL variable turns into another. */
#define SPELLING_LETTERS_PER_EDIT 6
#define SPELLING_MAX_EDITS        3

/* AFL's least -m and -t. No program starts in less memory, and a shorter timeout measures the
 * scheduler. */
#define MEMORY_LIMIT_MIN_MIB  5
#define TIMEOUT_OPTION_MIN_MS 5

/* A day. The bound leaves room to multiply a timeout in 32 bits. */
#define TIMEOUT_OPTION_MAX_MS 86400000

/* AFL++'s greatest AFL_MAP_SIZE, so that no working script is refused. */
#define MAP_SIZE_OPTION_MAX (1 << 29)

/* AFL++'s limit for the name after -M or -S, which peers put into file names. */
#define INSTANCE_NAME_MAX 50

/* AFL's limit for m in -M name:n/m. */
#define INSTANCE_SHARES_MAX 1000000

/* For -j: as many cores as a CPU set can name. */
#define JOBS_MAX 1024

/* A round shorter than a millisecond holds no run, and one longer than a week teaches nothing. */
#define ROUND_OPTION_MIN_SECONDS 0.001
#define ROUND_OPTION_MAX_SECONDS 604800

/* For --lambda and --gamma: far above any use, and low enough that scores stay finite. */
#define WEIGHT_OPTION_MAX 1000000

/* ---- Choosing a core ---- */

/* In a container, the processes that are pinned to a core may be out of sight. There a core counts
 * as free only if it idles for this share of a sample, which spans ten ticks of /proc/stat. */
#define CORE_SAMPLE_MS    100
#define CORE_IDLE_PERCENT 50

/* ---- Teams (-j) ---- */

/* A member that dies is started again after a pause, which doubles with each death in a row. After
 * too many the team gives up. One that has lasted a minute begins its count anew. */
#define MEMBER_RESTART_MS   250u
#define MEMBER_MAX_FAILURES 5u
#define MEMBER_HEALTHY_MS   60000u

/* A member that has not stopped this long after it was told to is killed. */
#define MEMBER_STOP_MS 30000u

/* ---- Reports ---- */

/* The screen is redrawn, and the other reports are looked at, five times a second as in AFL. */
#define REPORT_TICK_MS 200

/* Rows of plot_data are at least this far apart, as in AFL. fuzzer_stats is rewritten as often,
 * since a script that watches it should not wait a minute for news. */
#define REPORT_FILES_MS 5000

/* plot_data gets a row this often even if no counter moves, so that a plot reaches the present. */
#define REPORT_PLOT_QUIET_MS 60000

/* The speed shown forgets the past with this time constant: steady enough to read, yet a slow
 * entry shows within a few seconds. */
#define REPORT_SPEED_MEMORY_MS 3000

/* Below this many runs per second, or this stability, the screen draws attention to the figure. */
#define REPORT_SLOW_SPEED       100
#define REPORT_UNSTABLE_PERCENT 90

/* Without a terminal, the gap between status lines is this part of the time so far, within these
 * bounds: about 55 lines in the first hour, then six an hour. */
#define REPORT_LINE_GAP_DIVISOR 10
#define REPORT_LINE_GAP_MIN_MS  5000
#define REPORT_LINE_GAP_MAX_MS  600000

/* Warnings that the screen pushed out of sight are repeated at the end, up to this many. */
#define REPORT_REPEATED_WARNINGS 5

/* ---- The fork server ---- */

/* How often a run is looked at, for its time and its memory. A run may overstay a
 * shorter timeout by this much. */
#define SERVER_TICK_MS 10

/* A server that oversleeps its tick this much takes it that the campaign was suspended. */
#define SERVER_SUSPENDED_MS 200

/* How long an idle server may outlive a fuzzer that was killed. */
#define SERVER_IDLE_MS 100

/* How long a target has to act on AFL_KILL_SIGNAL before SIGKILL follows. */
#define KILL_GRACE_MS 100

/* A harness's way to its loop, and from there to its exit, is no part of any run. Each gets this
 * long, however short the timeout. */
#define HARNESS_SETUP_MS 5000

/* ---- The reset worker ---- */

/* A worker costs about as much as this many forks. After one that ran fewer inputs, the server
 * uses plain forks for a while, which doubles up to the second figure. */
#define RESET_WORTHWHILE_RUNS 4
#define RESET_MAX_REST_RUNS   64u

/* A worker is replaced after this much processor time, which is under the least RLIMIT_CPU. One
 * that is slow to start gets the second figure times its start and first run instead. */
#define RESET_LIFETIME_MS     500
#define RESET_LIFETIME_STARTS 50

/* The pages written in this many first runs are the program's usual. A worker is replaced when it
 * restores twice as many, or more than the second figure (256 MiB). */
#define RESET_SETTLING_RUNS  256
#define RESET_MAX_KEPT_PAGES 65536

/* Stack that is restored by copying. Anything deeper is rare, and goes back to the kernel. */
#define RESET_KEPT_STACK_BYTES (256u << 10)

/* Up to here, zeroing memory is cheaper than giving it back and faulting it in again. */
#define RESET_ZEROED_BYTES (2u << 20)

/* A mapping up to this size, such as the input's, may be faulted in when it is made. */
#define RESET_FAULT_IN_BYTES (1 << 20)

/* A program with more initialised memory than this uses fork. */
#define RESET_MAX_IMAGE_BYTES (1u << 30)

/* Separate stretches of written pages in a worker, and live mappings in a run. */
#define RESET_MAX_STRETCHES 16384
#define RESET_MAX_MAPPINGS  1024

/* Reading pagemap costs a few nanoseconds for every page, used or not, so larger regions are first
 * searched for pages in use. Finds this close together are then read in one call. A kernel that
 * cannot search (before 6.7) reads regions up to the last size, and beyond it uses fork. */
#define RESET_SCAN_FROM_BYTES        (4u << 20)
#define RESET_SCAN_GAP_BYTES         (256u << 10)
#define RESET_MAX_PLAIN_SEARCH_BYTES (1u << 30)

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

/* Deaths of the server in a row, with no run between them, before the executor gives up. */
#define SERVER_MAX_DEATHS 16

/* The real memory that a run may take. Ordinary runs need far less, and a machine with 4 GiB for
 * each core stays clear of the kernel's own killer. */
#define RESIDENT_LIMIT_BYTES (UINT64_C(2) << 30)

/* Processes that runs have left are looked for this often, or less often if that takes more than
 * one part in the factor of the time. With too many under one harness, that is started again. */
#define CENSUS_MS            1000
#define CENSUS_REST_FACTOR   500
#define FAMILY_MAX_NEWCOMERS 256u

/* Searches for a target's last processes, about two seconds in all. One that outlasts them is stuck
 * in the kernel. */
#define FAMILY_MAX_SEARCHES 64u

/* As much of a failed target's stderr as a message shows. */
#define STDERR_TAIL_BYTES 1500

/* Reset is compared with fork after each of the first batches, and then for this share of the
 * time. A difference must repeat this often, each time between two forks that agree: a program
 * that takes one of two paths at random gets that far once in 65,536 tries. */
#define AUDIT_FIRST_BATCHES 8
#define AUDIT_TIME_PERCENT  1
#define AUDIT_REPEATS       8

/* Once this many runs are done and most of them needed a fork, reset only adds cost. */
#define RESET_TRIAL_RUNS 100

/* The input stays in memory unless a real file reaches this much more of the program. Paths differ
 * in length and in characters, which alone moves a few edges. */
#define INPUT_FILE_TOLERANCE_PERCENT 10

/* ---- Stack depth ---- */

/* A function whose locals are smaller than this is probed only on its way to a call. Such a frame
 * cannot overflow a stack unless the function recurses. */
#define STACK_SMALL_FRAME_BYTES 256u

/* A sample this close to the visited part of a thread's or coroutine's stack belongs to it. More
 * would merge neighbouring coroutines; less would split a stack at frames in libc. */
#define STACK_GAP_BYTES (16u << 10)

/* The most stacks that are followed at once in a run. After that, the oldest are forgotten. */
#define STACK_TABLE_SIZE 64u

/* Taken as the size of the main stack under `ulimit -s unlimited`. A frame that claims to be
 * larger comes from a corrupt length. */
#define STACK_MAX_BYTES (1u << 30)

/* ---- Comparisons ---- */

/* The most bytes that count at one call such as strcmp. Keywords and magic numbers are shorter,
 * and each further byte could add a queue entry. */
#define COMPARE_MAX_BYTES 32u

/* The most starting places tried for one call such as strstr, which may run over a whole input. */
#define COMPARE_MAX_SEARCH_BYTES 256u

/* The most sites for one switch. All of them are updated each time it runs. */
#define COMPARE_MAX_SWITCH_SITES 16u

/* ---- libFuzzer harnesses ---- */

/* Inputs per process. A new process costs as much as some thousands of trivial runs, so this many
 * hide it, while a harness that leaks still gets a fresh start now and then. */
#define HARNESS_ITERATIONS 1000000u

/* ---- Coverage through -fsanitize-coverage hooks ---- */

/* GCC does not number its blocks, so edges are hashed into this many chunks per module. Four make
 * AFL's 65,536 counters; more would collide less and be slower to scan. */
#define HASHED_CHUNKS 4u

/* Chunks for trace-pc-guard, in all modules together: two million blocks, or 128 small libraries.
 * The table is in every target, so it is kept to a page or two. */
#define GUARD_CHUNKS 128u

/* ---- Companion commands ---- */

/* AFL's limit for one run of afl-tmin and afl-analyze. */
#define TOOL_TIMEOUT_MS 1000u

/* Often enough to look alive. Without a terminal, a job that is over sooner needs no line. */
#define PROGRESS_REDRAW_MS     200u
#define PROGRESS_FIRST_LINE_MS 2000u

/* Enough runs to hide the hand-off, and few enough that progress moves with a slow target. */
#define REPLAY_BATCH_RUNS 64u

/* Runs of the unchanged input that afl-tmin and afl-analyze use to find edges that vary by
 * themselves. An edge that varies in every second run escapes once in 128 times. */
#define REFERENCE_RUNS 8u

/* The minimiser guesses one edit further ahead for this many right guesses in a row. A wrong
 * guess wastes the rest of its batch, so at most about one run in five is wasted. */
#define SHRINK_STREAK_PER_GUESS 4u

/* AFL's coarseness for the first fill and deletion passes: blocks of 1/128 and 1/16 of the
 * input. Filling starts no finer than 4 bytes, since single bytes get a pass of their own. */
#define SHRINK_FILL_BLOCKS    128u
#define SHRINK_FILL_MIN_BYTES 4u
#define SHRINK_DELETE_BLOCKS  16u

/* afl-triage: a run has room for a sanitizer build to fill its memory. A crash gets a second try
 * before it is said not to repeat. With fewer functions, bugs in one helper would run together;
 * with more, one bug would split by its callers. */
#define TRIAGE_TIMEOUT_MS       10000u
#define TRIAGE_ATTEMPTS         2u
#define TRIAGE_DEPTH            3u
#define TRIAGE_MINIMISE_SECONDS 10

/* A minimised input must overflow a stack of this size, so that it still does under a debugger or
 * in a build with smaller frames. */
#define TRIAGE_STACK_MARGIN_PERCENT 125u

/* The frames shown for a bug, and the files named of those that do not repeat. */
#define TRIAGE_SHOWN_FRAMES 12u
#define TRIAGE_SHOWN_FILES  10u

/* afl-report calls a campaign stalled if it found nothing in the last half of at least this long.
 */
#define STALLED_MIN_SECONDS 30u

/* A stretch that fails in one way wherever it is changed is too long for a field from here on. */
#define ANALYZE_BLOCK_MIN_BYTES 32u

/* afl-gotcpu: how long it spins, and AFL's limits for wall time as a percentage of CPU time. */
#define GOTCPU_SPIN_MS            1000u
#define GOTCPU_CAUTION_PERCENT    110u
#define GOTCPU_OVERBOOKED_PERCENT 250u

/* AFL's default for AFL_LD_LIMIT_MB. */
#define DISLOCATOR_LIMIT_MB 1024u

/* Havoc finds shorter tokens by itself, and longer operands are mostly messages. */
#define TOKENCAP_MIN_BYTES 3u
#define TOKENCAP_MAX_BYTES 32u

#endif
