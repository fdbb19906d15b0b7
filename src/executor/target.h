/* A target that is ready to be started: its program, command line, variables, input file and
 * shared memory. The back ends run it in their different ways. */
#ifndef MOBFUZZ_EXECUTOR_TARGET_H
#define MOBFUZZ_EXECUTOR_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "executor/batch.h"
#include "executor/input_place.h"
#include "executor/program.h"
#include "executor/reaper.h"
#include "executor/shared_memory.h"
#include "executor/stderr_log.h"
#include "executor/target_config.h"
#include "executor/word_list.h"
#include "protocol/maps.h"

struct target {
    struct target_config config;
    struct executor_status status;
    void *backend_state; /* allocated by a back end's start, and freed with the target */
    struct program program;
    struct shared_memory memory;
    struct input_place place;
    struct reaper reaper;
    struct stderr_log stderr_log;
    struct batch deaths; /* see executor_deaths */
    bool has_had_false_start;
    bool is_known_to_load;
    bool is_known_to_take_input;
    bool is_on_trial; /* its runs lack its threads, and the first inputs will show if they can */
    bool has_told_of_choice; /* a warning has said why no faster back end is used */
    struct word_list arguments;
    struct word_list server_variables;
    struct word_list single_run_variables;
    struct maps afl_map; /* the part of AFL's segment that another compiler's binary uses */
};

bool target_open(struct target *target, const struct target_config *config, struct error *err);

/* Takes one that failed to open. */
void target_close(struct target *target);

/* Brings has_counters and the size of the maps up to date. */
void target_update_status(struct target *target);

/* Moves the input file between memory and disk. No process of the target may be running. */
bool target_move_input(struct target *target, bool on_disk, struct error *err);

/* False if the target has written over the channel. Then believe nothing in it, and once no process
 * of the target is left, wipe it. */
bool target_channel_is_intact(const struct target *target);
void target_wipe_channel(const struct target *target);

/* Counts starts that died early and were followed by one that did not. Warns of the first. */
void target_note_false_starts(struct target *target, unsigned count);

/* Keeps a copy of a run that has died, and whose batch will not tell of it. */
void target_keep_death(struct target *target, const struct run *run);

/* Call these around the runs that the target makes next. They log if the batch's next run wants it,
 * and that run must then be the only one. */
void target_begin_logging(const struct target *target, const struct batch *batch);
void target_end_logging(const struct target *target);

/* Gives the batch's next run the result in the record, which the target may have written, and
 * advances done. The record's cells are in the channel's response. */
void target_accept_record(struct target *target, struct record record, struct batch *batch);

/* The same for a run that has left its counters in these maps. The record needs only the wait
 * status, its three flags and the duration. */
void target_accept_maps(struct target *target, const struct maps *maps, struct record record,
                        struct batch *batch);

#endif
