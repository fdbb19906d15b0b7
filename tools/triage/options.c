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
      .help = "End a run after this long. Default: 10000." },
    { .name = "bugs", .arg = "dir", FIELD(bug_folder, parse_path),
      .help = "Save each bug's minimised input here. Default: bugs/ in the output folder." },
    { .name = "minimise", .arg = "seconds", FIELD(minimise_seconds, parse_real), .max = 86400,
      .help = "The most time to spend on minimising each bug's input. Default: 10." },
    { .name = "depth", .arg = "n", FIELD(depth, parse_u32), .min = 1,
      .help = "How many of the innermost functions must agree within a bug. Default: 3." },
};
/* clang-format on */

struct triage_options triage_options_default(void)
{
    return (struct triage_options){ .timeout.ms = TRIAGE_TIMEOUT_MS,
                                    .depth = TRIAGE_DEPTH,
                                    .minimise_seconds = TRIAGE_MINIMISE_SECONDS };
}

struct option_table triage_options_table(struct triage_options *options)
{
    return (struct option_table){ "Triage", rows, COUNT_OF(rows), options };
}
