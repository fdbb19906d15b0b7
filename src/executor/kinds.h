/* The table of back ends, and what the chosen one tells of its target. */
#ifndef MOBFUZZ_EXECUTOR_KINDS_H
#define MOBFUZZ_EXECUTOR_KINDS_H

#include <stdbool.h>
#include <stdint.h>

/* A row gives a kind, its name for --executor, and the struct backend of backend.h that does the
 * work. Auto takes the first that does not decline, so exec, which never does, is last. */
#define EXECUTOR_TABLE(ROW)                                                                        \
    ROW(EXECUTOR_RESET, "reset", reset_backend)                                                    \
    ROW(EXECUTOR_PERSISTENT, "persistent", persistent_backend)                                     \
    ROW(EXECUTOR_FORK, "fork", fork_backend)                                                       \
    ROW(EXECUTOR_EXEC, "exec", exec_backend)

#define KIND_OF_ROW(kind, name, row) kind,
enum executor_kind { EXECUTOR_AUTO, EXECUTOR_TABLE(KIND_OF_ROW) EXECUTOR_KIND_COUNT };

/* Ends in NULL. */
extern const char *const executor_kind_names[EXECUTOR_KIND_COUNT + 1];

/* What is known of the target. It can change with any batch; under exec, the map's size and
 * has_counters are known only after the first. */
struct executor_status {
    enum executor_kind kind; /* never auto */
    const char *reason;      /* why not a faster kind; "" if there is none */
    const char *program_path;
    uint64_t program_hash; /* of its file */
    bool has_counters;     /* our runtime is there, so results carry objective counters */
    bool is_persistent;
    bool is_deferred;
    bool has_sanitizer;
    bool checks_leaks;
    bool is_translated; /* then a fault is fresh only if the untouched program has had it too */
    uint32_t harness_mutators; /* as in the channel; under exec, known after the first run */
    uint32_t map_edges;        /* every edge index is below this; dlopen may raise it */
    uint32_t map_sites;
    uint64_t restarts; /* of the fork server, or of a program that died while starting */

    /* Constants that the binary offered: records of one length byte and that many bytes. */
    uint8_t *tokens;
    uint32_t tokens_size;
};

#endif
