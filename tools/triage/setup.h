/* How to run a campaign's program again: as the user says, or as its output folder records. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SETUP_H
#define MOBFUZZ_TOOLS_TRIAGE_SETUP_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/folder.h"
#include "corpus/setup_file.h"
#include "executor/word_list.h"
#include "tools/triage/options.h"

struct setup {
    struct name_list instances; /* these three are absolute */
    char *bug_folder;
    char *ticket_folder;

    /* Command lines to try in turn: the sanitizer builds', then the program's own. Instances that
     * ran other programs add theirs. */
    struct word_list *builds;
    size_t build_count;
    size_t build_capacity;
    size_t program; /* the place of the program's own */

    struct target_config target; /* its argv is the program's own, and empty if that is unknown */
    uint32_t timeout_ms;         /* 0 is none */
    char *working_folder;        /* where the campaign ran, if we have moved there; or NULL */
    struct word_list recorded;   /* the strings that target has from the folder */
};

/* If the program comes from the folder, this also moves to where the campaign ran. Free the setup
 * in any case. */
bool setup_read(struct setup *setup, const struct triage_options *options, struct error *err);
void setup_free(struct setup *setup);

bool setup_knows_program(const struct setup *setup, struct error *err);

/* A run that lasts this long is taken for endless. Never 0. */
uint32_t setup_endless_ms(const struct setup *setup);

/* In bytes; 0 is none. */
uint64_t setup_resident_limit(const struct setup *setup);

#endif
