/* Where the current input lives. By default that is a file in a folder of our own on tmpfs: unlike
 * a memory descriptor's path, it has an extension and a real path, and can be renamed or removed.
 */
#ifndef MOBFUZZ_EXECUTOR_INPUT_PLACE_H
#define MOBFUZZ_EXECUTOR_INPUT_PLACE_H

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"
#include "executor/process_tree.h"
#include "executor/target_config.h"
#include "protocol/input_file.h"

/* What there is to clean up, in memory that the reaper shares. An unused path is "". */
struct leftovers {
    struct process_tree tree;
    char scratch_folder[PATH_MAX];
    char input_file[PATH_MAX];
    char temporary_file[PATH_MAX];
};

struct input_place {
    char *path;   /* absolute; NULL if the input is external and has no path */
    char *folder; /* made by us, and removed with all that the target put there; or NULL */
    int lock;     /* on folder */
    struct leftovers *leftovers;
    bool is_in_memory;
    bool is_ours; /* the file is to be removed at the end */

    /* file.stdin_fd is the target's standard input, unless it has @@ or -f. */
    struct input_file file;
};

/* Creates the file, empty. With on_disk, it goes to the configured fallback folder. Each path
 * is noted in the leftovers before it is made. */
bool input_place_open(struct input_place *place, const struct target_config *config, bool on_disk,
                      struct leftovers *leftovers, struct error *err);

/* Takes one that is all zero, or that failed to open. */
void input_place_close(struct input_place *place);

/* Removes what a killed command has left, unless another has taken it over. Either may be "". */
void input_place_discard(const char *folder, const char *file);

bool input_place_write(struct input_place *place, const uint8_t *input, size_t size,
                       struct error *err);

/* The error for a write that failed with this error number. Returns false. */
bool input_place_error(const struct input_place *place, int number, struct error *err);

#endif
