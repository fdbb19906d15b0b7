/* Every tunable of MobFuzz, with its reason. Sizes that the fuzzer and a compiled target must
 * agree on are not tunable: they are in llvm_mode/protocol.h. */
#ifndef MOBFUZZ_CONFIG_H
#define MOBFUZZ_CONFIG_H

#define MOBFUZZ_VERSION "0.1.0"

/* The AFL release whose interface we keep. Scripts read it from banners and fuzzer_stats. */
#define AFL_VERSION "2.57b"

/* AFL's limit, so that corpora move between the two fuzzers in both directions. */
#define INPUT_MAX_BYTES (1u << 20)

/* ---- The fork server ---- */

/* How often a server with a child looks at the clock and at the fuzzer. A run may overstay a
 * shorter timeout by this much. */
#define SERVER_TICK_MS 10

/* How long an idle server may outlive a fuzzer that was killed. */
#define SERVER_IDLE_MS 100

/* How long a target has to act on AFL_KILL_SIGNAL before SIGKILL follows. */
#define KILL_GRACE_MS 100

/* A harness's way to its loop, and from there to its exit, is no part of any run. Each gets this
 * long, however short the timeout. */
#define HARNESS_SETUP_MS 5000

/* Output to /dev/null costs a system call per buffer; stderr has none by default. */
#define DISCARDED_OUTPUT_BUFFER_BYTES (64u << 10)

/* ---- The reset worker ---- */

/* A worker costs about as much as this many forks. After one that ran fewer inputs, the server
 * uses plain forks for a while, which doubles up to the second figure. */
#define RESET_WORTHWHILE_RUNS 4
#define RESET_MAX_REST_RUNS   64u

/* The pages written in this many first runs are the program's usual. A worker is replaced when it
 * restores twice as many, or more than the second figure (256 MiB). */
#define RESET_SETTLING_RUNS  256
#define RESET_MAX_KEPT_PAGES 65536

/* Stack that is restored by copying. Anything deeper is rare, and goes back to the kernel. */
#define RESET_KEPT_STACK_BYTES (256u << 10)

/* Up to here, zeroing memory is cheaper than giving it back and faulting it in again. */
#define RESET_ZEROED_BYTES (2u << 20)

/* A read-only mapping up to this size, such as the input, is faulted in when it is made. */
#define RESET_PREREAD_BYTES (1 << 20)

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

/* Some sanitizers fail to start now and then, depending on where the kernel put things. */
#define START_ATTEMPTS 3

/* A server that makes no progress for this long beyond the timeout is taken for dead. */
#define SERVER_PATIENCE_MS 10000

/* Deaths of the server in a row, with no run between them, before the executor gives up. */
#define SERVER_MAX_DEATHS 16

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

#endif
