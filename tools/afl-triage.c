/* afl-triage: sorts a campaign's crashes into bugs. */
#include <stdlib.h>

#include "base/memory.h"
#include "tools/running/command_line.h"
#include "tools/triage/describe.h"

struct settings {
    bool as_json;
    bool fail_on_crash;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .name = "json", FIELD(as_json, parse_switch),
      .help = "Write JSON to standard output." },
    { .name = "fail-on-crash", FIELD(fail_on_crash, parse_switch),
      .help = "Exit with status 3 if there is a bug." },
};
/* clang-format on */

static int triage_and_print(const struct settings *settings, const struct triage_options *options,
                            struct error *err)
{
    struct triage triage;
    bool ok = triage_run(&triage, options, err);
    if (ok) {
        (settings->as_json ? describe_as_json : describe_as_text)(&triage, stdout);
        ok = (fflush(stdout) == 0 && !ferror(stdout)) ||
             error_from_errno(err, "Unable to write the result", "write to standard output");
    }
    int status = settings->fail_on_crash && triage.bugs.count > 0 ? EXIT_CRASH_FOUND : EXIT_SUCCESS;
    triage_free(&triage);
    return ok ? status : error_report(err);
}

int main(int argc, char **argv)
{
    struct settings settings = { 0 };
    struct triage_options options = triage_options_default();
    const struct option_table tables[] = { { "Options", rows, COUNT_OF(rows), &settings },
                                           triage_options_table(&options),
                                           target_options(&options.target) };
    const struct command_spec command = {
        .name = "afl-triage",
        .usage = "[options] output_dir [-- program [arguments]]",
        .summary = "Sorts a campaign's crashes into bugs, each with its stack, a small input and a "
                   "command that repeats it. The folder may be from MobFuzz, AFL or AFL++, and "
                   "hold one instance or many. By default the program is the one that it records.",
        .tables = tables,
        .table_count = COUNT_OF(tables),
        .operand = "a program to run",
        .operand_is_optional = true,
        .folder = &options.folder,
    };

    struct error err;
    options.target.argv = parse_or_exit(&command, argc, argv);
    return triage_and_print(&settings, &options, &err);
}
