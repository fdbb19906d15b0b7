/* From a campaign's crash and hang files to its bugs. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_TRIAGE_H
#define MOBFUZZ_TOOLS_TRIAGE_TRIAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/triage/bugs.h"
#include "tools/triage/identity.h"
#include "tools/triage/known.h"
#include "tools/triage/setup.h"

/* What has become of the campaign's crash files, or of its hang files. */
struct tally {
    size_t file_count;
    struct name_list not_repeated;
    struct name_list reasons; /* for each of those, a few words on what happened instead */
};

struct triage {
    struct setup setup;
    struct bugs bugs;
    struct known known;
    struct identities identities;
    struct tally crashes;
    struct tally hangs;
    uint64_t campaign_started_unix; /* 0 if unknown */
};

/* Runs every file in the instances' crashes/, unconfirmed/ and hangs/, sorts those that fail into
 * bugs, and writes a folder for each. May change the current folder. Free the triage in any case.
 */
bool triage_run(struct triage *triage, const struct triage_options *options, struct error *err);
void triage_free(struct triage *triage);

#endif
