#include "settings/tables.h"

#include "base/memory.h"
#include "config.h"
#include "settings/values.h"

/* A round shorter than a millisecond holds no run, and one longer than a week teaches nothing. */
#define ROUND_OPTION_MIN_SECONDS 0.001
#define ROUND_OPTION_MAX_SECONDS 604800

/* For --lambda and --gamma: far above any use, and low enough that scores stay finite. */
#define WEIGHT_OPTION_MAX 1000000

/* clang-format off */

/* For a variable that the option parser reads by itself, in every command. */
static bool parse_nothing(const struct option_value *value, struct error *err)
{
    (void)value;
    (void)err;
    return true;
}

static bool parse_aim(const struct option_value *value, struct error *err)
{
    if (!*value->text)
        return option_reject(value, err, "FUNCTION, FILE:LINE or the path of a diff");
    return aim_list_add(value->field, value->text, err);
}

#define CAMPAIGN(field) .offset = offsetof(struct settings, field)
static const struct option_spec campaign_rows[] = {
    { .flag = 'i', .arg = "dir", .parse = parse_path, CAMPAIGN(input), .required = true,
      .help = "Start from the inputs in this folder. -i - resumes the campaign in the output "
              "folder." },
    { .flag = 'o', .arg = "dir", .parse = parse_path, CAMPAIGN(output), .required = true,
      .help = "Keep the queue, crashes, hangs and statistics here." },
    { .flag = 't', .arg = "ms[+]", .parse = parse_timeout, CAMPAIGN(timeout),
      .min = TIMEOUT_OPTION_MIN_MS,
      .help = "The time limit of one run. By default it is chosen from the seeds. With +, seeds "
              "that take longer are expected." },
    { .flag = 'e', .arg = "ext", .parse = parse_extension, CAMPAIGN(target.input_extension),
      .help = "End the input file's name in this extension." },
    { .flag = 'w', .arg = "program", .parse = parse_path_list, CAMPAIGN(sanitizer_builds),
      .repeatable = true,
      .help = "Also run new inputs, and a sample of the others, through this sanitizer build of "
              "the program. May be repeated." },
    { .flag = 'n', .parse = parse_switch, CAMPAIGN(target.uninstrumented),
      .help = "Fuzz an uninstrumented program blindly." },
    { .flag = 'C', .parse = parse_switch, CAMPAIGN(crash_exploration),
      .help = "Explore a crash: start from crashing inputs, and keep only those." },
    { .flag = 'B', .arg = "file", .parse = parse_path, CAMPAIGN(bitmap_path),
      .help = "Count the coverage in this fuzz_bitmap as already seen." },
    { .flag = 's', .arg = "seed", .parse = parse_optional_number, CAMPAIGN(seed),
      .help = "Seed the random numbers. With -E, the campaign repeats exactly." },
    { .flag = 'I', .arg = "command", .parse = parse_text, CAMPAIGN(crash_command),
      .help = "Run this shell command after each saved crash." },
    { .flag = 'T', .arg = "text", .parse = parse_text, CAMPAIGN(banner),
      .help = "The campaign's title, for the screen and the statistics." },
    { .name = "aim", .env = "MOBFUZZ_AIM", .arg = "code", .parse = parse_aim, CAMPAIGN(aims),
      .repeatable = true,
      .help = "Steer towards a FUNCTION, a FILE:LINE or the lines that a diff changes, and stay "
              "with the inputs that get there. May be repeated." },
    { .name = "fail-on-crash", .env = "MOBFUZZ_FAIL_ON_CRASH", .parse = parse_switch,
      CAMPAIGN(fail_on_crash),
      .help = "Exit with status 3 if any input crashed the program." },
    { .name = "summary", .env = "MOBFUZZ_SUMMARY", .arg = "file", .parse = parse_path,
      CAMPAIGN(summary_path),
      .help = "At the end, write the campaign's result to this file as JSON." },
    { .name = "aflpp-layout", .env = "MOBFUZZ_AFLPP_LAYOUT", .parse = parse_switch,
      CAMPAIGN(aflpp_layout),
      .help = "Without -M or -S, keep the results in the sub-folder default, as AFL++ does." },

    { .env = "AFL_AUTORESUME", .parse = parse_switch, CAMPAIGN(auto_resume),
      .help = "Resume if the output folder holds a campaign; otherwise start from -i." },
    { .env = "AFL_NO_UI", .parse = parse_switch, CAMPAIGN(no_screen),
      .help = "Print plain lines instead of the status screen." },
    { .env = "AFL_HANG_TMOUT", .arg = "ms", .parse = parse_u32, CAMPAIGN(hang_timeout_ms),
      .min = 1, .max = TIMEOUT_OPTION_MAX_MS,
      .help = "A run that times out is a hang only if it also outlasts this. Default: 1000." },
    { .env = "AFL_FAST_CAL", .parse = parse_switch, CAMPAIGN(fast_calibration),
      .help = "Measure each entry with fewer runs." },
    { .env = "AFL_NO_STARTUP_CALIBRATION", .parse = parse_switch, CAMPAIGN(fast_calibration),
      .help = "The same as AFL_FAST_CAL." },
    { .env = "AFL_SHUFFLE_QUEUE", .parse = parse_switch, CAMPAIGN(shuffle_seeds),
      .help = "Take the seeds in random order." },
    { .env = "AFL_SKIP_CRASHES", .parse = parse_switch, CAMPAIGN(skip_crashing_seeds),
      .help = "Seeds that crash are expected." },
    { .env = "AFL_IGNORE_SEED_PROBLEMS", .parse = parse_switch, CAMPAIGN(skip_crashing_seeds),
      .help = "The same as AFL_SKIP_CRASHES." },
    { .env = "AFL_DUMB_FORKSRV", .parse = parse_switch, CAMPAIGN(target.dumb_fork_server),
      .help = "With -n, expect a fork server all the same." },
    { .env = "AFL_IGNORE_UNKNOWN_ENVS", .parse = parse_nothing,
      .help = "Do not warn of unknown AFL_ and MOBFUZZ_ variables." },
};

#define ALGORITHM(field) .offset = offsetof(struct algorithm_choices, field)
static const struct option_spec algorithm_rows[] = {
    { .name = "objectives", .env = "MOBFUZZ_OBJECTIVES", .arg = "list", .parse = parse_path,
      ALGORITHM(objectives),
      .help = "What to maximise besides coverage, from speed,stack,cmp,heap,work,headroom and "
              "those that the program declares. Default: all but heap, work and headroom." },
    { .name = "policy", .env = "MOBFUZZ_POLICY", .arg = "name", .parse = parse_choice,
      ALGORITHM(policy), .choices = policy_names,
      .help = "A preset of the next three: adaptive (the default), paper, uniform or off." },
    { .name = "arms", .env = "MOBFUZZ_ARMS", .arg = "rule", .parse = parse_choice,
      ALGORITHM(arms), .choices = arm_rule_names,
      .help = "How each round's objectives are chosen: adaptive, paper, uniform or all." },
    { .name = "energy", .env = "MOBFUZZ_ENERGY", .arg = "rule", .parse = parse_choice,
      ALGORITHM(energy), .choices = energy_rule_names,
      .help = "How many runs a visit gets: adaptive, paper or afl." },
    { .name = "switch", .env = "MOBFUZZ_SWITCH", .arg = "list", .parse = parse_path,
      ALGORITHM(switches),
      .help = "Turn single parts of the search on or off, as in no-priority,nesting." },
    { .name = "round", .env = "MOBFUZZ_ROUND", .arg = "seconds", .parse = parse_real,
      ALGORITHM(round_seconds), .min = ROUND_OPTION_MIN_SECONDS, .max = ROUND_OPTION_MAX_SECONDS,
      .help = "The length of a round, which may be a fraction. Default: 60." },
    { .name = "lambda", .env = "MOBFUZZ_LAMBDA", .arg = "x", .parse = parse_real,
      ALGORITHM(lambda), .max = WEIGHT_OPTION_MAX,
      .help = "The weight of a slowdown in a round's reward. Default: 0.1." },
    { .name = "gamma", .env = "MOBFUZZ_GAMMA", .arg = "x", .parse = parse_real,
      ALGORITHM(gamma), .max = WEIGHT_OPTION_MAX,
      .help = "The weight of exploration. Default: 0.1, or 0.01 under the paper policy." },
    { .name = "nic-threshold", .env = "MOBFUZZ_NIC_THRESHOLD", .arg = "x", .parse = parse_real,
      ALGORITHM(nic_threshold), .min = -1, .max = 0,
      .help = "Start NIC, the evolutionary stage, when an objective's relative change over a "
              "round is below this. Default: -0.15." },
    { .name = "no-nic", .env = "MOBFUZZ_NO_NIC", .parse = parse_switch, ALGORITHM(no_nic),
      .help = "Never start NIC." },
};

static const char *const harness_mutator_names[] = { "auto", "mixed", "only", "off", NULL };

#define MUTATION(field) .offset = offsetof(struct mutation_settings, field)
static const struct option_spec mutation_rows[] = {
    { .flag = 'x', .arg = "path[@level]", .parse = parse_path_list, MUTATION(dictionaries),
      .repeatable = true,
      .help = "Use this dictionary file, or folder of tokens. May be repeated." },
    { .flag = 'd', .parse = parse_deterministic, MUTATION(deterministic), .repeatable = true,
      .help = "Skip the deterministic stage. By default a bounded form of it runs." },
    { .flag = 'z', .parse = parse_deterministic, MUTATION(deterministic), .repeatable = true,
      .help = "The same as -d." },
    { .flag = 'D', .parse = parse_deterministic, MUTATION(deterministic), .repeatable = true,
      .help = "Run the whole deterministic stage." },
    { .flag = 'g', .env = "AFL_INPUT_LEN_MIN", .arg = "bytes", .parse = parse_input_size,
      MUTATION(min_bytes),
      .help = "Make no input shorter than this." },
    { .flag = 'G', .env = "AFL_INPUT_LEN_MAX", .arg = "bytes", .parse = parse_input_size,
      MUTATION(max_bytes), .min = 1,
      .help = "Make no input longer than this. Default and limit: 1 MiB." },
    { .name = "harness-mutator", .env = "MOBFUZZ_HARNESS_MUTATOR", .arg = "use",
      .parse = parse_choice, MUTATION(harness_mutator), .choices = harness_mutator_names,
      .help = "How a harness's LLVMFuzzerCustomMutator goes with our mutations: mixed, only or "
              "off. The default, auto, is mixed here and only on libFuzzer's command line." },

    { .env = "AFL_NO_ARITH", .parse = parse_switch, MUTATION(no_arithmetic),
      .help = "Leave arithmetic out of the deterministic stage." },
    { .env = "AFL_DISABLE_TRIM", .parse = parse_switch, MUTATION(no_trim),
      .help = "Do not shorten queue entries." },
    { .env = "AFL_NO_AUTODICT", .parse = parse_switch, MUTATION(no_auto_dictionary),
      .help = "Do not use the constants that the program offers as tokens." },
    { .env = "AFL_POST_LIBRARY", .arg = "file", .parse = parse_path, MUTATION(post_library),
      .help = "Pass each mutated input through this library's afl_postprocess." },
    { .env = "AFL_CUSTOM_MUTATOR_LIBRARY", .arg = "files", .parse = parse_path,
      MUTATION(custom_libraries),
      .help = "Load these AFL++ mutator libraries, separated by any of ;:," },
    { .env = "AFL_CUSTOM_MUTATOR_ONLY", .parse = parse_switch, MUTATION(custom_only),
      .help = "Use no mutations but theirs." },
};

#define SYNC(field) .offset = offsetof(struct sync_settings, field)
static const struct option_spec sync_rows[] = {
    { .flag = 'j', .env = "MOBFUZZ_JOBS", .arg = "n", .parse = parse_jobs, SYNC(jobs),
      .help = "Run this many instances, or with auto one for each core that may be used. Their "
              "names begin with that of -M or -S." },
    { .flag = 'M', .arg = "name[:n/m]", .parse = parse_instance, SYNC(instance),
      .help = "Be a main instance, in a sub-folder of the output folder. With n/m, do that share "
              "of the deterministic stage." },
    { .flag = 'S', .arg = "name", .parse = parse_instance, SYNC(instance),
      .help = "Be a secondary instance, which skips the deterministic stage." },
    { .flag = 'F', .arg = "dir", .parse = parse_path_list, SYNC(foreign_folders),
      .repeatable = true,
      .help = "Import new files from another fuzzer's folder. May be repeated." },

    { .env = "AFL_SYNC_TIME", .arg = "minutes", .parse = parse_u32, SYNC(period_minutes),
      .help = "Import this often." },
    { .env = "AFL_IMPORT_FIRST", .parse = parse_switch, SYNC(first),
      .help = "Import before fuzzing starts." },
    { .env = "AFL_FINAL_SYNC", .parse = parse_switch, SYNC(last),
      .help = "Import once more before stopping." },
};

#define STOP(field) .offset = offsetof(struct stop_settings, field)
static const struct option_spec stop_rows[] = {
    { .flag = 'V', .arg = "seconds", .parse = parse_budget, STOP(after_seconds),
      .needs_number = true, .max = UINT32_MAX,
      .help = "Stop after this long. Without a number, print the version." },
    { .flag = 'E', .arg = "runs", .parse = parse_budget, STOP(after_runs),
      .help = "Stop after this many runs." },

    { .env = "AFL_EXIT_ON_TIME", .arg = "seconds", .parse = parse_u64, STOP(after_idle_seconds),
      .max = UINT32_MAX,
      .help = "Stop after this long without a find." },
    { .env = "AFL_EXIT_WHEN_DONE", .parse = parse_switch, STOP(when_done),
      .help = "Stop when everything has been fuzzed and many cycles have found nothing." },
    { .env = "AFL_BENCH_UNTIL_CRASH", .parse = parse_switch, STOP(after_crash),
      .help = "Stop after the first crash." },
    { .env = "AFL_BENCH_JUST_ONE", .parse = parse_switch, STOP(after_one_entry),
      .help = "Stop after the first queue entry." },
    { .env = "AFL_EXIT_ON_SEED_ISSUES", .parse = parse_switch, STOP(on_bad_seed),
      .help = "Fail if a seed crashes or hangs." },
};

#define STATSD(field) .offset = offsetof(struct statsd_settings, field)
static const struct option_spec statsd_rows[] = {
    { .env = "AFL_STATSD", .parse = parse_switch, STATSD(is_on),
      .help = "Send the main statistics to a StatsD server, once a second." },
    { .env = "AFL_STATSD_HOST", .arg = "host", .parse = parse_path, STATSD(host),
      .help = "Its name or address. Default: 127.0.0.1." },
    { .env = "AFL_STATSD_PORT", .arg = "port", .parse = parse_path, STATSD(port),
      .help = "Its UDP port. Default: 8125." },
    { .env = "AFL_STATSD_TAGS_FLAVOR", .arg = "name", .parse = parse_path, STATSD(tags),
      .help = "Tag them with the banner, in the form of dogstatsd, influxdb, librato or signalfx." },
};

#define HOST(field) .offset = offsetof(struct host_settings, field)
static const struct option_spec host_rows[] = {
    { .flag = 'b', .arg = "core", .parse = parse_optional_number, HOST(core), .max = UINT32_MAX,
      .help = "Run on this CPU core. By default a free one is chosen." },

    { .env = "AFL_NO_AFFINITY", .parse = parse_switch, HOST(no_affinity),
      .help = "Let the kernel choose the core." },
    { .env = "AFL_SKIP_CPUFREQ", .parse = parse_switch, HOST(skip_governor),
      .help = "Do not warn of a power-saving CPU governor." },
    { .env = "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", .parse = parse_switch,
      HOST(skip_core_pattern),
      .help = "Do not warn that crashes are piped to a reporting program." },
};

/* clang-format on */

struct option_table campaign_options(struct settings *settings)
{
    return (struct option_table){ "The campaign", campaign_rows, COUNT_OF(campaign_rows),
                                  settings };
}

struct option_table algorithm_options(struct algorithm_choices *choices)
{
    return (struct option_table){ "Objectives", algorithm_rows, COUNT_OF(algorithm_rows), choices };
}

struct option_table mutation_options(struct mutation_settings *mutation)
{
    return (struct option_table){ "Mutation", mutation_rows, COUNT_OF(mutation_rows), mutation };
}

struct option_table sync_options(struct sync_settings *sync)
{
    return (struct option_table){ "Parallel fuzzing", sync_rows, COUNT_OF(sync_rows), sync };
}

struct option_table stop_options(struct stop_settings *stop)
{
    return (struct option_table){ "Stopping", stop_rows, COUNT_OF(stop_rows), stop };
}

struct option_table statsd_options(struct statsd_settings *statsd)
{
    return (struct option_table){ "Metrics", statsd_rows, COUNT_OF(statsd_rows), statsd };
}

struct option_table host_options(struct host_settings *host)
{
    return (struct option_table){ "The machine", host_rows, COUNT_OF(host_rows), host };
}
