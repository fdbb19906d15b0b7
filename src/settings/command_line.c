#include "settings/command_line.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "corpus/layout.h"
#include "executor/translation.h"
#include "feedback/objectives.h"
#include "settings/files.h"
#include "settings/tables.h"

static bool conflict(struct error *err, const char *cause, const char *remedy)
{
    error_set(err, "Conflicting options", "%s", cause);
    return error_remedy(err, "%s", remedy);
}

static bool check_blind_fuzzing(const struct settings *settings, struct error *err)
{
    const struct target_config *target = &settings->target;
    const char *instrument = "drop -n, and build the program with afl-clang-fast";
    if (!target->uninstrumented)
        return true;
    if (settings->sync.instance.name || settings->sync.jobs ||
        settings->sync.foreign_folders.count > 0)
        return conflict(err, "-j, -M, -S and -F choose by coverage, which -n does without",
                        instrument);
    if (settings->crash_exploration)
        return conflict(err, "-C is guided by coverage, which -n does without", instrument);
    if (settings->aims.is_given)
        return conflict(err, "--aim is guided by coverage, which -n does without", instrument);
    if (target->qemu)
        return conflict(err, "-Q records coverage, which -n does without", "drop one of them");
    if (target->dumb_fork_server && target->no_fork_server)
        return conflict(err,
                        "AFL_DUMB_FORKSRV asks for the fork server that AFL_NO_FORKSRV forbids",
                        "unset one of them");
    return true;
}

static bool check_executor(const struct target_config *target, struct error *err)
{
    bool needs_server = target->executor != EXECUTOR_AUTO && target->executor != EXECUTOR_EXEC;
    bool lacks_server =
        target->no_fork_server || (target->uninstrumented && !target->dumb_fork_server);
    if (needs_server && lacks_server)
        return conflict(err, "-n and AFL_NO_FORKSRV allow no executor but exec", "drop --executor");
    return true;
}

static bool check_mutation(const struct mutation_settings *mutation, struct error *err)
{
    if (mutation->min_bytes > mutation->max_bytes)
        return conflict(err, "the least input size (-g) is above the greatest (-G)", "swap them");
    if (mutation->custom_only && !mutation->custom_libraries)
        return conflict(err, "AFL_CUSTOM_MUTATOR_ONLY leaves no mutations at all",
                        "set AFL_CUSTOM_MUTATOR_LIBRARY too");
    return true;
}

static bool check_jobs(const struct settings *settings, struct error *err)
{
    const char *name = settings->sync.instance.name;
    if (!settings->sync.jobs)
        return true;
    if (name && strlen(name) > INSTANCE_NAME_MAX - strlen("-1000"))
        return conflict(err, "the name after -M or -S leaves no room for the numbers of -j",
                        "give a shorter name");
    if (settings->sync.jobs > 1 && settings->target.input_path)
        return conflict(err, "the instances of -j would all write to the one file that -f names",
                        "use @@, with -e if the extension matters");
    if (settings->sync.jobs > 1 && settings->host.core.given)
        return conflict(err, "the instances of -j would all run on the one core that -b names",
                        "drop -b, and choose the cores with taskset");
    return true;
}

static void warn_of_emulator_variables(void)
{
    static const char *const starts[] = { "AFL_QEMU_",
                                          "AFL_ENTRYPOINT=", "AFL_INST_LIBS=", "AFL_USE_QASAN=" };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        translation_warn_of_variables(starts[i], "without -Q");
}

static bool check(const struct settings *settings, struct error *err)
{
    if (settings->timeout.given && settings->timeout.ms == 0) {
        error_set(err, "Bad option value", "-t cannot be 'none': one hang would end the campaign");
        return error_remedy(err, "give milliseconds, or leave -t out to have a limit chosen");
    }
    if (settings->crash_exploration && settings->sanitizer_builds.count > 0)
        return conflict(err, "-w looks for errors that do not crash, and -C keeps only crashes",
                        "drop -w, and give -C the sanitizer build as its program");
    if (settings->target.input_path && settings->target.input_extension)
        log_warning("-e is ignored: -f gives the input file's whole name.");
    if (!settings->target.qemu)
        warn_of_emulator_variables();
    return check_blind_fuzzing(settings, err) && check_executor(&settings->target, err) &&
           check_mutation(&settings->mutation, err) && check_jobs(settings, err) &&
           files_check_campaign(settings, err);
}

static double given_or(double given, double usual)
{
    return isnan(given) ? usual : given;
}

static struct mpmab_config bandit_config(struct mpmab_config preset,
                                         const struct algorithm_choices *choices)
{
    struct mpmab_config config =
        mpmab_default_config(choices->arms < ARM_RULE_COUNT ? choices->arms : preset.arms,
                             choices->energy < ENERGY_RULE_COUNT ? choices->energy : preset.energy);
    if (!isnan(choices->round_seconds))
        config.round_ns = (uint64_t)llround(choices->round_seconds * NS_PER_SECOND);
    config.lambda = given_or(choices->lambda, config.lambda);
    config.gamma = given_or(choices->gamma, config.gamma);
    config.nic_threshold = given_or(choices->nic_threshold, config.nic_threshold);
    return config;
}

static bool choose_strategy(struct settings *settings, const struct algorithm_choices *choices,
                            struct error *err)
{
    struct strategy *strategy = &settings->strategy;
    *strategy = strategy_preset(choices->policy);
    strategy->bandit = bandit_config(strategy->bandit, choices);
    if (!strategy_switch(strategy, choices->switches, err))
        return false;

    bool has_coverage = !settings->target.uninstrumented;
    bool has_own_mutants = !settings->mutation.custom_only;
    strategy->has[FEATURE_PRIORITY] &= has_coverage;
    strategy->has[FEATURE_TRIM] &= has_coverage && !settings->mutation.no_trim;
    strategy->has[FEATURE_INPUT_TO_STATE] &= has_own_mutants;
    strategy->has[FEATURE_DETERMINISTIC] &= has_own_mutants;
    strategy->has[FEATURE_NIC] &= has_coverage && has_own_mutants && !choices->no_nic;
    return true;
}

void settings_make_secondary(struct settings *settings)
{
    settings->sync.instance.is_main = false;
    if (settings->mutation.deterministic == DETERMINISTIC_BOUNDED)
        settings->mutation.deterministic = DETERMINISTIC_NONE;
}

/* The instance is neither main nor secondary. Under -n, AFL++ has no sub-folder either. */
static void use_aflpp_layout(struct settings *settings)
{
    if (settings->sync.jobs)
        log_warning("--aflpp-layout has no effect with -j, whose instances have their own names.");
    else if (!settings->target.uninstrumented)
        settings->sync.instance.name = AFLPP_INSTANCE;
}

/* Fills in what one setting implies for another. */
static void complete(struct settings *settings, const struct algorithm_choices *choices)
{
    const struct instance *instance = &settings->sync.instance;
    if (instance->name && !instance->is_main)
        settings_make_secondary(settings);
    if (!settings->banner)
        settings->banner = instance->name ? instance->name : path_name(settings->target.argv[0]);
    if (settings->aflpp_layout && !instance->name)
        use_aflpp_layout(settings);
    const struct statsd_settings *statsd = &settings->statsd;
    if (!statsd->is_on && (statsd->host || statsd->port || statsd->tags))
        log_warning("No metrics are sent unless AFL_STATSD is set too.");
    settings->no_screen |= settings->target.show_output;
    settings->objectives = choices->objectives;
    settings->target.counts_heap = objectives_list_has(choices->objectives, "heap");

    /* Two builds take turns with the one file, and a reset worker would not notice. */
    bool shares_file = settings->target.input_path && settings->sanitizer_builds.count > 0;
    if (shares_file && settings->target.executor <= EXECUTOR_RESET &&
        !settings->target.no_fork_server && !settings->target.uninstrumented) {
        log_warning("-f with -w needs the slower fork executor. Use @@ and -e if you can.");
        settings->target.executor = EXECUTOR_FORK;
    }
}

enum options_result settings_parse(struct settings *settings, int argc, char *const *argv,
                                   struct error *err)
{
    *settings = (struct settings){
        .argv = argv,
        .mutation = { .min_bytes = 1, .max_bytes = INPUT_MAX_BYTES },
        .sync.instance.share_count = 1,
    };
    struct algorithm_choices choices = {
        .policy = POLICY_ADAPTIVE,
        .arms = ARM_RULE_COUNT,
        .energy = ENERGY_RULE_COUNT,
        .round_seconds = NAN,
        .lambda = NAN,
        .gamma = NAN,
        .nic_threshold = NAN,
    };
    const struct option_table tables[] = {
        campaign_options(settings),
        algorithm_options(&choices),
        target_options(&settings->target),
        mutation_options(&settings->mutation),
        sync_options(&settings->sync),
        stop_options(&settings->stop),
        statsd_options(&settings->statsd),
        host_options(&settings->host),
        foreign_options(),
    };
    const struct command_spec command = {
        .name = "afl-fuzz",
        .usage = "-i dir -o dir [options] -- program [arguments]",
        .summary = "Fuzzes a program that was built with afl-clang-fast. @@ in its arguments "
                   "stands for the input file; without one, it reads standard input. Names in "
                   "capitals below are environment variables.",
        .tables = tables,
        .table_count = COUNT_OF(tables),
        .operand = "a program to fuzz",
        .variable_prefix = "",
        .greets = true,
    };

    enum options_result result = options_parse(&command, argc, argv, &settings->target.argv, err);
    if (result != OPTIONS_PARSED)
        return result;
    complete(settings, &choices);
    return choose_strategy(settings, &choices, err) && check(settings, err) ? OPTIONS_PARSED
                                                                            : OPTIONS_FAILED;
}
