/* How to run a campaign's program again: as the user says, or as its output folder records. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_SETUP_H
#define MOBFUZZ_TOOLS_TRIAGE_SETUP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/folder.h"
#include "base/options.h"
#include "target/target_options.h"
#include "target/word_list.h"

/* What the commands that triage take from the user. All zero, but for folder, is the default. */
struct triage_options {
    const char *folder;
    struct target_config target; /* its argv is empty unless a program was given */
    struct timeout_option timeout;
    struct path_list sanitizer_builds;
    const char *bug_folder;
    uint32_t depth;
    double minimise_seconds;
};

struct triage_options triage_options_default(void);
struct option_table triage_options_table(struct triage_options *options);

struct setup {
    struct name_list instances; /* these two are absolute */
    char *bug_folder;

    struct target_config target;
    struct name_list builds; /* to try in turn: the sanitizer builds, then the program itself */
    char *working_folder;    /* where the campaign ran, if we have moved there; or NULL */

    struct word_list recorded_argv;
    char *recorded_input_path;
    char *recorded_extension;
};

/* If the program comes from the folder, this also moves to where the campaign ran. The program
 * may stay unknown. Free the setup in any case. */
bool setup_read(struct setup *setup, const struct triage_options *options, struct error *err);
void setup_free(struct setup *setup);

bool setup_knows_program(const struct setup *setup, struct error *err);

/* A line for the shell, to be freed, that runs a build on the file. */
char *setup_command(const struct setup *setup, const char *build, const char *file);

#endif
