/* afl-report: writes one self-contained web page about a campaign, or prints where it is stuck. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/result_file.h"
#include "base/stop.h"
#include "corpus/instances.h"
#include "tools/blockers/blockers.h"
#include "tools/blockers/describe.h"
#include "tools/page/blockers_view.h"
#include "tools/page/page.h"
#include "tools/page/source_view.h"
#include "tools/running/command_line.h"

#define USUAL_BLOCKERS 10

struct settings {
    const char *output;
    const char *coverage_build;
    struct path_list sources;
    bool no_triage;
    bool only_blockers;
    uint32_t blocker_count;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'o', .arg = "file", FIELD(output, parse_path),
      .help = "Write the page here. Default: report.html in the output folder." },
    { .name = "coverage", .arg = "program", FIELD(coverage_build, parse_path),
      .help = "Add the source with its line counts, from this build made with clang "
              "-fprofile-instr-generate -fcoverage-mapping." },
    { .name = "source", .arg = "path", FIELD(sources, parse_path_list), .repeatable = true,
      .help = "Show only this source file or folder. May be repeated." },
    { .name = "no-triage", FIELD(no_triage, parse_switch),
      .help = "List the crashes without running them, and leave out the blockers." },
    { .name = "blockers", FIELD(only_blockers, parse_switch),
      .help = "Instead of a page, print the branches at which the campaign is stuck." },
    { .name = "top", .arg = "n", FIELD(blocker_count, parse_u32), .min = 1, .max = 1000,
      .help = "Explain this many blockers. Default: 10." },
};
/* clang-format on */

/* All absolute, since the triage may change the current folder. */
struct paths {
    char *folder;
    char *output;
    char *coverage_build;
    struct name_list sources;
    struct name_list instances;
};

static bool find_paths(struct paths *paths, const struct settings *settings,
                       const struct triage_options *options, struct error *err)
{
    paths->folder = path_absolute(options->folder);
    if (!settings->output)
        paths->output =
            settings->only_blockers ? text_copy("-") : path_join(paths->folder, "report.html");
    else
        paths->output =
            strcmp(settings->output, "-") == 0 ? text_copy("-") : path_absolute(settings->output);
    paths->coverage_build =
        settings->coverage_build ? path_absolute(settings->coverage_build) : NULL;
    for (size_t i = 0; i < settings->sources.count; i++) {
        char *source = path_absolute(settings->sources.paths[i]);
        name_list_add(&paths->sources, source);
        free(source);
    }
    return instances_find(paths->folder, &paths->instances, err) &&
           check_result_path(paths->output, options->target.argv, err);
}

/* The rest of the page is worth having even if the program can no longer be run. */
static bool add_bugs(FILE *page, struct triage *triage, const struct paths *paths,
                     const struct triage_options *options, struct error *err)
{
    if (triage_run(triage, options, err)) {
        page_add_bugs(page, triage);
        return true;
    }
    if (stop_requested())
        return false;
    log_warning("The crashes are not sorted into bugs: %s", err->cause);
    page_add_unsorted_crashes(page, &paths->instances, err->cause);
    return true;
}

static bool find_blockers(struct blockers *blockers, const struct setup *setup,
                          const struct settings *settings, const struct triage_options *options,
                          struct error *err)
{
    return blockers_find(blockers, setup, options->timeout.given ? options->timeout.ms : 0,
                         settings->blocker_count, err);
}

/* Many programs have no graph, such as those that AFL++ built. Fails only for a stop signal. */
static bool add_blockers(FILE *page, const struct setup *setup, const struct settings *settings,
                         const struct triage_options *options, struct error *err)
{
    struct blockers blockers;
    if (find_blockers(&blockers, setup, settings, options, err)) {
        blockers_view_write(page, &blockers);
    } else if (!stop_requested()) {
        log_warning("The page has no blockers: %s", err->cause);
        blockers_view_write_absent(page, err);
    }
    blockers_free(&blockers);
    return !stop_requested();
}

enum completeness { PAGE_USELESS, PAGE_PARTIAL, PAGE_WHOLE };

/* Fills err unless the page is whole. */
static enum completeness write_page(FILE *page, const struct settings *settings,
                                    const struct paths *paths, const struct triage_options *options,
                                    struct error *err)
{
    enum completeness completeness = PAGE_USELESS;
    struct triage triage = { 0 };

    page_begin(page, options->folder, &paths->instances);
    bool ok = true;
    if (settings->no_triage) {
        ok = setup_read(&triage.setup, options, err);
        page_add_unsorted_crashes(page, &paths->instances, "--no-triage was given");
    } else {
        ok = add_bugs(page, &triage, paths, options, err) &&
             add_blockers(page, &triage.setup, settings, options, err);
    }
    if (ok) {
        bool is_whole =
            page_add_instances(page, &paths->instances, err) &&
            (!paths->coverage_build ||
             (setup_knows_program(&triage.setup, err) &&
              source_view_write(page, &triage.setup, paths->coverage_build, &paths->sources, err)));
        if (!is_whole)
            page_add_failure(page, err);
        completeness = is_whole ? PAGE_WHOLE : PAGE_PARTIAL;
    }
    page_end(page);
    triage_free(&triage);
    return completeness;
}

static enum completeness write_blockers(FILE *out, const struct settings *settings,
                                        const struct triage_options *options, struct error *err)
{
    struct triage_options usual = triage_options_default();
    if (settings->coverage_build || settings->sources.count > 0 || settings->no_triage ||
        options->sanitizer_builds.count > 0 || options->bug_folder || options->ticket_folder ||
        options->known_folder || options->skips_hangs || options->depth != usual.depth ||
        options->minimise_seconds != usual.minimise_seconds)
        log_warning("With --blockers, the options for the page and for its bugs are ignored.");
    struct setup setup = { 0 };
    struct blockers blockers = { 0 };
    bool ok = setup_read(&setup, options, err) &&
              find_blockers(&blockers, &setup, settings, options, err);
    if (ok)
        blockers_print(&blockers, out);
    blockers_free(&blockers);
    setup_free(&setup);
    return ok ? PAGE_WHOLE : PAGE_USELESS;
}

static bool report(const struct settings *settings, const struct triage_options *options,
                   struct error *err)
{
    struct paths paths = { 0 };
    struct text_stream page;
    text_stream_begin(&page);
    enum completeness completeness = PAGE_USELESS;
    if (find_paths(&paths, settings, options, err))
        completeness = settings->only_blockers
                           ? write_blockers(page.out, settings, options, err)
                           : write_page(page.out, settings, &paths, options, err);
    char *html = text_stream_end(&page);
    bool ok = completeness != PAGE_USELESS && write_result(paths.output, html, page.size, err);
    if (ok && !settings->only_blockers)
        log_success("Open '%s' in a browser.", paths.output);

    free(html);
    free(paths.folder);
    free(paths.output);
    free(paths.coverage_build);
    name_list_free(&paths.sources);
    name_list_free(&paths.instances);
    return ok && completeness == PAGE_WHOLE;
}

int main(int argc, char **argv)
{
    struct settings settings = { .blocker_count = USUAL_BLOCKERS };
    struct triage_options options = triage_options_default();
    const struct option_table tables[] = { { "Options", rows, COUNT_OF(rows), &settings },
                                           triage_options_table(&options),
                                           target_options(&options.target) };
    const struct command_spec command = {
        .name = "afl-report",
        .usage = "[options] output_dir [-- program [arguments]]",
        .summary =
            "Writes one web page about a campaign: its bugs as afl-triage finds them, where "
            "it is stuck, its coverage, speed and objectives over time, and advice. Needs gnuplot.",
        .tables = tables,
        .table_count = COUNT_OF(tables),
        .operand = "a program to run",
        .operand_is_optional = true,
        .folder = &options.folder,
    };

    struct error err;
    options.target.argv = parse_or_exit(&command, argc, argv);
    return report(&settings, &options, &err) ? EXIT_SUCCESS : error_report(&err);
}
