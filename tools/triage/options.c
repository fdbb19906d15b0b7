#include "tools/triage/options.h"

#include <stddef.h>

#include "base/memory.h"
#include "config.h"

#define FIELD(member, parser) .parse = (parser), .offset = offsetof(struct triage_options, member)

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'w', .arg = "program", FIELD(sanitizer_builds, parse_path_list), .repeatable = true,
      .help = "Try this sanitizer build first. Default: those that the campaign was given." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "End a run after this long, and take a hang for endless. Default: 10000." },
    { .name = "bugs", .arg = "dir", FIELD(bug_folder, parse_path),
      .help = "Save each crash's minimised input here. Default: bugs/ in the output folder." },
    { .name = "tickets", .arg = "dir", FIELD(ticket_folder, parse_path),
      .help = "Put each bug's folder here. Default: tickets/ in the output folder." },
    { .name = "known", .arg = "dir", FIELD(known_folder, parse_path),
      .help = "The tickets/ of an earlier triage. Say which bugs are new, and which are fixed." },
    { .name = "no-hangs", FIELD(skips_hangs, parse_switch),
      .help = "Leave out the campaign's hangs, which take a second or more each." },
    { .name = "minimise", .arg = "seconds", FIELD(minimise_seconds, parse_real), .max = 86400,
      .help = "The most time to spend on minimising each bug's input. Default: 10." },
    { .name = "depth", .arg = "n", FIELD(depth, parse_u32), .min = 1,
      .help = "How many functions must agree within a bug, from the blamed one outwards. "
              "Default: 1." },
};
/* clang-format on */

struct triage_options triage_options_default(void)
{
    return (struct triage_options){ .timeout.ms = TRIAGE_TIMEOUT_MS,
                                    .minimise_seconds = TRIAGE_MINIMISE_SECONDS };
}

struct option_table triage_options_table(struct triage_options *options)
{
    return (struct option_table){ "Triage", rows, COUNT_OF(rows), options };
}
