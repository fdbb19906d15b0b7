/* afl-triage: sorts a campaign's crashes and hangs into bugs. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/result_file.h"
#include "tools/running/command_line.h"
#include "tools/triage/as_json.h"
#include "tools/triage/as_sarif.h"
#include "tools/triage/describe.h"

struct settings {
    bool as_json;
    const char *sarif_path;
    bool fail_on_crash;
    bool fail_on_new;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .name = "json", FIELD(as_json, parse_switch),
      .help = "Write JSON to standard output." },
    { .name = "sarif", .arg = "file", FIELD(sarif_path, parse_path),
      .help = "Also write SARIF 2.1.0 to this file, or only that to standard output for -." },
    { .name = "fail-on-crash", FIELD(fail_on_crash, parse_switch),
      .help = "Exit with status 3 if there is a bug other than a hang." },
    { .name = "fail-on-new", FIELD(fail_on_new, parse_switch),
      .help = "Exit with status 3 if a bug is not among the --known, or 4 if only hangs are not. "
              "A slow input does not count." },
};
/* clang-format on */

static int exit_status(const struct settings *settings, const struct bugs *bugs)
{
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < bugs->count; i++) {
        const struct bug *bug = &bugs->items[i];
        bool is_unwanted = settings->fail_on_new && !bug->is_known;
        if ((is_unwanted && !bug_is_hang(bug)) || (settings->fail_on_crash && !bug->is_of_hangs))
            return EXIT_CRASH_FOUND;
        if (is_unwanted && !crash_is(&bug->example->crash, KIND_SLOW))
            status = EXIT_HANG_FOUND;
    }
    return status;
}

static bool prints_sarif(const struct settings *settings)
{
    return settings->sarif_path && strcmp(settings->sarif_path, "-") == 0;
}

static bool check(const struct settings *settings, const struct triage_options *options,
                  struct error *err)
{
    if (settings->as_json && prints_sarif(settings)) {
        error_set(err, "Conflicting options", "--json and --sarif - both write to standard output");
        return error_remedy(err, "give --sarif a file");
    }
    return !settings->sarif_path ||
           check_result_path(settings->sarif_path, options->target.argv, err);
}

static bool print(const struct settings *settings, const struct triage *triage, const char *root,
                  struct error *err)
{
    if (prints_sarif(settings))
        triage_as_sarif(triage, root, stdout);
    else
        (settings->as_json ? triage_as_json : describe_as_text)(triage, stdout);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_from_errno(err, "Unable to write the result", "write to standard output");
}

static bool save_sarif(const struct triage *triage, const char *root, const char *path,
                       struct error *err)
{
    struct text_stream sarif;
    text_stream_begin(&sarif);
    triage_as_sarif(triage, root, sarif.out);
    char *text = text_stream_end(&sarif);
    bool ok = write_result(path, text, sarif.size, err);
    free(text);
    return ok;
}

static int triage_and_print(const struct settings *settings, const struct triage_options *options,
                            struct error *err)
{
    /* The triage may change the current folder. */
    char *root = getcwd(NULL, 0);
    bool saves_sarif = settings->sarif_path && !prints_sarif(settings);
    char *sarif_path = saves_sarif ? path_absolute(settings->sarif_path) : NULL;

    struct triage triage = { 0 };
    bool ok = check(settings, options, err) && triage_run(&triage, options, err) &&
              print(settings, &triage, root ? root : "/", err) &&
              (!saves_sarif || save_sarif(&triage, root ? root : "/", sarif_path, err));
    int status = ok ? exit_status(settings, &triage.bugs) : error_report(err);
    triage_free(&triage);
    free(sarif_path);
    free(root);
    return status;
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
        .summary = "Sorts a campaign's crashes and hangs into bugs, and gives each a folder with a "
                   "small input, a command that repeats it and a ticket. The output folder may be "
                   "from MobFuzz, AFL or AFL++, and "
                   "hold one instance or many. By default the program is the one that it records.",
        .tables = tables,
        .table_count = COUNT_OF(tables),
        .operand = "a program to run",
        .operand_is_optional = true,
        .folder = &options.folder,
    };

    struct error err;
    options.target.argv = parse_or_exit(&command, argc, argv);
    options.needs_hangs = settings.fail_on_new;
    return triage_and_print(&settings, &options, &err);
}
