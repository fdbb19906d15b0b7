/* How the fuzzer talks to a target that carries our runtime.
 *
 * They share one memory file, whose descriptor is named by CHANNEL_VARIABLE. The fuzzer posts a
 * request: a list of inputs and how to run them. The target runs the whole request, writes a record
 * for each run and wakes the fuzzer once. Both sides sleep on futexes, so a target may close every
 * descriptor it has.
 *
 * A request ends at its first crash, so that the fuzzer can read what that run wrote to stderr.
 *
 * The target maps the request read-only. It can overwrite the rest, so the fuzzer bounds whatever
 * it reads from there. */
#ifndef MOBFUZZ_PROTOCOL_CHANNEL_H
#define MOBFUZZ_PROTOCOL_CHANNEL_H

#include <limits.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/wait.h>

#include "protocol/headroom.h"
#include "protocol/input_kind.h"
#include "protocol/instrumentation.h"
#include "protocol/reset_report.h"
#include "protocol/seen.h"
#include "protocol/translator.h"

/* How often a run is looked at, for its time and its memory. A run may overstay a
 * shorter timeout by this much. */
#define SERVER_TICK_MS 10

/* A server that oversleeps its tick this much takes it that the campaign was suspended. */
#define SERVER_SUSPENDED_MS 200

/* How long an idle server may outlive a fuzzer that was killed. */
#define SERVER_IDLE_MS 100

#define CHANNEL_VARIABLE "__MOBFUZZ_CHANNEL_FD"

/* Set for every target of our commands, with or without a channel. It marks the process tree. */
#define TREE_VARIABLE "__MOBFUZZ_FAMILY"

/* Names this layout, and is the first word of the channel. A runtime that finds another there
 * falls back to AFL's protocol, so any of our binaries runs under any of our fuzzers. It is also
 * the hello that the runtime writes to AFL's status descriptor. */
#define CHANNEL_VERSION 0x4d4f4205u

/* Descriptors from the channel's upward, this many, belong to the runtime. They end no later than
 * the usual limit does, since higher ones would make every fork copy a larger table. */
#define PRIVATE_FD_COUNT 64
#define PRIVATE_FD_END   1024

/* The largest page size that the platform can have. */
#ifdef __x86_64__
#define CHANNEL_ALIGNMENT 4096
#else
#define CHANNEL_ALIGNMENT 65536
#endif

#define REQUEST_MAX_INPUTS 1024u
#define REQUEST_MAX_BYTES  (10u << 20)

/* A request ends early once half of the cells are used, so one trace may have the other half. */
#define RESPONSE_MAX_CELLS (1u << 21)

/* The size of the stderr log, nearly all of it a hole, when a run starts. Any other size shows that
 * the run has opened it again, as /dev/stderr, and has emptied it or appended to it. */
#define STDERR_LOG_BYTES (INT64_C(1) << 40)

#define CHUNK_TABLE_SLOTS (1u << 15)
#define LOADED_FILES_MAX  512u

#define LOG_MAX_COMPARISONS (1u << 14)
#define LOG_SITE_SLOTS      (1u << 16)

enum request_mode {
    MODE_EXEC, /* no server: this process is one run, and the fuzzer reads the maps itself */
    MODE_FORK,
    MODE_RESET,
    MODE_PERSISTENT,
    MODE_QUIT,
    MODE_COUNT
};

enum input_flag {
    INPUT_WANTS_TRACE = 1 << 0,
};

struct request_input {
    uint32_t offset; /* in request.bytes */
    uint32_t size;
    uint32_t flags;
};

struct request {
    /* Fixed before the target starts. */
    alignas(CHANNEL_ALIGNMENT) uint32_t version;
    bool input_on_stdin;
    bool output_is_discarded;
    bool counts_heap;
    bool serves_early; /* before the program's constructors, which start threads */
    bool checks_leaks;
    uint64_t stderr_log; /* the inode of the file that is given as stderr; 0 if there is none */
    int kill_signal;
    uint32_t set_up_ms; /* that a child of an early server may take, before its run is timed */
    uint64_t resident_limit_bytes; /* for a run, above the server's own size; 0 is none */
    bool exit_code_is_crash[256];
    bool fd_is_inherited[PRIVATE_FD_END]; /* through the fuzzer, from whoever started that */
    char input_path[PATH_MAX];
    char scratch_folder[PATH_MAX]; /* holds the input and is ours alone; may be "" */

    /* The declared objectives that are pursued, in the order of their counters. */
    struct objective_names pursued;

    /* The current request. It is posted by raising sequence. */
    _Atomic uint32_t sequence;
    uint32_t mode;
    uint32_t count;
    uint64_t timeout_ns;   /* of each run; 0 is no limit */
    uint64_t slice_end_ns; /* on the monotonic clock; no further run starts after it */
    struct request_input inputs[REQUEST_MAX_INPUTS];

    alignas(64) struct seen seen;
    uint8_t bytes[REQUEST_MAX_BYTES];
};

static inline bool status_is_crash(const struct request *request, int status)
{
    return WIFEXITED(status) ? request->exit_code_is_crash[WEXITSTATUS(status)]
                             : WIFSIGNALED(status);
}

struct record {
    int32_t wait_status;
    uint8_t timed_out;
    uint8_t out_of_memory;
    uint8_t fresh;
    uint8_t has_trace;
    uint64_t duration_ns;
    uint64_t counters[COUNTER_COUNT];
    uint32_t deepest_function;
    uint32_t first_cell; /* the edges' cells, the sites', then headroom's */
    uint32_t edge_cells;
    uint32_t site_cells;
    uint32_t headroom_cells;
};

/* Where each chunk's counters are. It outlives every target process, so that a library keeps its
 * bases across dlopen, resets and restarts. */
struct chunk_table {
    _Atomic uint32_t edges_used;
    _Atomic uint32_t sites_used;
    _Atomic uint32_t headroom_used;
    struct chunk_place {
        _Atomic uint64_t id; /* 0 is a free slot */
        uint32_t edge_base;
        uint32_t site_base;
        uint32_t headroom_base;
    } places[CHUNK_TABLE_SLOTS];
};

/* Why a program cannot be run under reset. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_PLATFORM,
    OBSTACLE_SANITIZER,
    OBSTACLE_DESCRIPTORS,
    OBSTACLE_MEMORY,
    OBSTACLE_PROC,
    OBSTACLE_SECCOMP,
    OBSTACLE_COUNT
};

/* The fuzzer puts this in each field named guard. If one changes, the target has been writing at
 * random, and nothing that it can reach is believed. */
#define CHANNEL_GUARD UINT64_C(0x9e3779b97f4a7c15)

struct response {
    alignas(CHANNEL_ALIGNMENT) uint64_t guard;

    /* The first process to attach sets it. Programs which that one starts only add coverage. */
    _Atomic uint32_t attached;

    /* Equal to the request's sequence once the server is idle: after start-up, and after a request.
     */
    _Atomic uint32_t sequence;
    _Atomic uint32_t done; /* runs of the request that have a record; the fuzzer zeroes it */
    uint32_t cells_used;

    int32_t input_error; /* the error number, if the input file could not be written */
    uint32_t obstacle;
    uint32_t has_threads; /* the program had started some before the server, so runs lack them */
    int32_t idle_status;  /* the wait status of the last worker that crashed between runs */
    uint32_t is_log_full; /* for the last process that ended: see has_reached_file_limit */

    struct reset_report reset;
    struct record records[REQUEST_MAX_INPUTS];
    struct objective_names declared;
    uint64_t chunks_guard;
    struct chunk_table chunks;
    uint32_t cells[RESPONSE_MAX_CELLS];
    struct input_note input_note;
    uint32_t harness_mutators; /* in the bits of protocol/harness_mutator.h */
};

/* An input whose comparisons are wanted goes alone in its request. Before it, the fuzzer zeroes
 * count and turns and sets gauges.log_operands; afterwards it clears that again. */
struct operand_log {
    _Atomic uint32_t count;        /* also of those that found no room */
    uint8_t turns[LOG_SITE_SLOTS]; /* by site; sites that collide share their turns */
    struct operand_pair entries[LOG_MAX_COMPARISONS];
};

/* What protocol/selection.h holds back. Without sites, it may be cut after the edges in use. */
struct selection {
    uint8_t starts_off;
    uint8_t is_off;
    uint8_t is_skipped;

    /* How much of each map is held. The rest was zero. */
    uint32_t edge_count;
    uint32_t site_count;
    uint32_t headroom_count;
    uint8_t edges[MAP_MAX_EDGES];
    uint8_t sites[MAP_MAX_SITES];
    uint8_t headroom[MAP_MAX_SITES];
};

/* The programs and libraries that have registered chunks. A path may be there twice, or empty. */
struct loaded_files {
    _Atomic uint32_t count; /* also of those that found no room */
    char paths[LOADED_FILES_MAX][PATH_MAX];
};

/* What instrumented code writes. The maps are zero between runs. */
struct live {
    alignas(CHANNEL_ALIGNMENT) struct gauges gauges;
    uint64_t guard;
    alignas(64) uint8_t edges[MAP_MAX_EDGES];
    uint8_t sites[MAP_MAX_SITES];
    uint8_t headroom[MAP_MAX_SITES];
    struct known_object objects[KNOWN_OBJECTS_MAX];
    struct operand_log operands;
    struct selection selection;
    struct loaded_files files;
    struct translator_report translator;
};

struct channel {
    struct request request;
    struct response response;
    struct live live;
};

#endif
