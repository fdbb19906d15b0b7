/* The target's end of the channel: takes inputs from the fuzzer's requests, one at a time, and
 * records their runs. The fork server and its workers take turns in using it. */
#ifndef MOBFUZZ_RUNTIME_SESSION_H
#define MOBFUZZ_RUNTIME_SESSION_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/channel.h"
#include "protocol/input_file.h"

/* What a reset worker's run has written to stderr, and the log does not have yet. */
struct held_stderr {
    uint32_t size;
    char text[64 << 10];
};

void held_stderr_write(struct held_stderr *held);

/* What the server and its child both see. It is shared memory, so a reset leaves it alone. */
struct progress {
    _Atomic uint64_t started_ns;  /* of the current run; 0 between runs */
    _Atomic uint64_t deadline_ns; /* when the server kills its child; 0 is never */
    uint64_t now_ns;              /* the last reading of the clock */
    uint64_t runs[MODE_COUNT];    /* recorded for the latest child of each mode */
    uint64_t file_bytes;          /* the input file's size */
    uint64_t kept_bytes;          /* of a reset worker's memory, written by earlier runs */
    uint32_t hookless_workers; /* yet to come, since hooks cost the last one more than they saved */
    _Atomic uint32_t is_parked;     /* the reset worker sleeps until the server clears this */
    bool has_crashed;               /* in the last run */
    struct held_stderr held_stderr; /* for the server to write, if the worker is killed */
};

/* The server puts this in place of a deadline before it kills a run, so that a worker cannot have
 * moved on to the next input by the time that the signal arrives. */
#define DEADLINE_CONDEMNED UINT64_MAX

struct session {
    struct channel *channel;
    struct progress *progress;
    int private_fd; /* the channel's descriptor, and the first of the runtime's own */
    bool use_avx2;
    bool use_libc_clock; /* which needs no system call */
    bool input_in_file;  /* false if the harness takes it only from memory */
    bool stderr_is_log;  /* the program has left it where the fuzzer put it */
};

/* False if the program, or a preloaded library, has put a mock in place of clock_gettime. */
bool libc_has_true_clock(void);

/* The monotonic clock, the same as the fuzzer's. */
uint64_t session_clock_ns(const struct session *session);

/* Reads the clock into progress->now_ns. */
void session_note_time(const struct session *session);

/* The same, and reports the time since the last reading as spent on a reset worker. */
void session_note_upkeep(const struct session *session);

/* The input file as this process sees it. */
struct input_file session_input_file(const struct session *session);

/* True if the current request has an input left to run. If it has just run out, wakes the fuzzer.
 */
bool session_has_input(const struct session *session);

/* Sleeps until the fuzzer posts a request, or for at most the timeout. */
void session_await_request(const struct session *session, uint64_t timeout_ns);

/* For a worker: waits for the next input. False if the fuzzer wants it run in another mode. */
bool session_await_input(const struct session *session, enum request_mode mode);

/* The current input, which stays in place until its run is recorded. */
const uint8_t *session_input(const struct session *session, size_t *size);

/* Puts the next input where the program will read it. distrust is as for input_file_write. */
void session_deliver(const struct session *session, struct input_file *file, bool distrust);

/* Makes stdin read afresh. Other streams, such as std::cin, are out of our reach, and are left to
 * the fuzzer's audit. */
void session_end_turn(const struct session *session);

/* Lets the next run's stderr overwrite the last one's. With distrust, that run may have opened the
 * log again. */
void session_rewind_stderr(const struct session *session, bool distrust);

/* Starts the run's time from progress->now_ns. It may take at least grace_ns. */
void session_start_clock(const struct session *session, uint64_t grace_ns);

/* Records the current run and clears the maps. Of the ending, it reads the first three fields. */
void session_record(const struct session *session, enum request_mode mode, struct record ending);

/* The same for a worker whose run has ended. If the server has condemned the run first, this waits
 * to be killed. */
void session_finish_run(const struct session *session, enum request_mode mode, int exit_code);

/* For a new child, which has none of the maps' pages yet: saves it a fault for each. */
void session_fault_in_maps(const struct session *session);

/* Drops what has been counted so far. */
void session_clear_maps(const struct session *session);

#endif
