#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "settings/command_line.h"
#include "settings/tables.h"
#include "test/unit/corpus_fixture.h"

static struct settings settings;
static struct error err;

/* Parses "afl-fuzz -i in -o out WORDS /bin/true", with words such as A=1 as the environment. */
static bool parses(const char *words)
{
    static char text[512];
    static char *argv[32];
    size_t argc = 0;
    snprintf(text, sizeof text, "afl-fuzz -i in -o out %s /bin/true", words);
    clearenv();
    setenv("HOME", "/", 1);
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " ")) {
        if (word[0] != '-' && strchr(word, '='))
            putenv(word);
        else
            argv[argc++] = word;
    }
    argv[argc] = NULL;
    return settings_parse(&settings, (int)argc, argv, &err) == OPTIONS_PARSED;
}

static void assert_all_refused(const char *const *cases)
{
    for (; *cases; cases++)
        if (parses(*cases) || !err.cause[0] || !err.remedy[0])
            fail_msg("%s is not refused with a cause and a remedy", *cases);
}

#define ASSERT_REFUSED(...) assert_all_refused((const char *const[]){ __VA_ARGS__, NULL })

static void test_the_defaults_are_those_of_the_manual(void **state)
{
    (void)state;
    assert_true(parses(""));
    assert_string_equal(settings.banner, "true");
    assert_int_equal(settings.target.memory_limit_bytes, 0);
    assert_int_equal(settings.mutation.deterministic, DETERMINISTIC_BOUNDED);
    assert_int_equal(settings.mutation.max_bytes, INPUT_MAX_BYTES);
    assert_int_equal(settings.sync.instance.share_count, 1);
    assert_int_equal(settings.strategy.bandit.round_ns, UINT64_C(60000000000));
    assert_true(settings.strategy.bandit.lambda == 0.1 &&
                settings.strategy.bandit.nic_threshold == -0.15);
    assert_true(settings.strategy.policy == POLICY_ADAPTIVE && !settings.objectives);
}

static void test_memory_limits_take_the_forms_of_both_afls(void **state)
{
    (void)state;
    const uint64_t *bytes = &settings.target.memory_limit_bytes;
    assert_true(parses("-m 50") && *bytes == 50 << 20);
    assert_true(parses("-m 6000k") && *bytes == 6000 << 10);
    assert_true(parses("-m2G") && *bytes == UINT64_C(2) << 30);
    assert_true(parses("-m 1T") && *bytes == UINT64_C(1) << 40);
    assert_true(parses("-m 0") && *bytes == 0);
    assert_true(parses("-m 50 -mnone") && *bytes == 0);
    ASSERT_REFUSED("-m 4", "-m 100k", "-m 1g", "-m 50MB", "-m -1", "-m M", "-m 99999999999T");
}

static void test_timeouts_are_whole_milliseconds(void **state)
{
    (void)state;
    assert_true(parses("-t 5") && settings.timeout.ms == 5 && !settings.timeout.skip_slow_seeds);
    assert_true(parses("-t5000+") && settings.timeout.ms == 5000);
    assert_true(settings.timeout.skip_slow_seeds);
    assert_true(parses("-t 20ms") && settings.timeout.ms == 20);
    ASSERT_REFUSED("-t 4", "-t -20", "-t none", "-t 10s", "-t 10.5", "-t 10++", "-t 4294967306",
                   "AFL_HANG_TMOUT=0", "AFL_HANG_TMOUT=soon");
}

static void test_instances_have_safe_names_and_a_share(void **state)
{
    (void)state;
    const struct instance *instance = &settings.sync.instance;
    assert_true(parses("-M main-1:2/3") && instance->is_main);
    assert_string_equal(settings.banner, "main-1");
    assert_true(instance->share_index == 1 && instance->share_count == 3);
    assert_true(parses("-S 12345678901234567890123456789012345678901234567890"));
    ASSERT_REFUSED("-S 123456789012345678901234567890123456789012345678901", "-S ../x", "-S a:1/2",
                   "-M :1/2", "-M a:0/2", "-M a:3/2", "-M a:1", "-M a:1/2x", "-M a:1/1000001",
                   "-M a -S b");
}

static void test_a_secondary_skips_the_deterministic_stage_unless_asked(void **state)
{
    (void)state;
    const enum deterministic_effort *effort = &settings.mutation.deterministic;
    assert_true(parses("-S a") && *effort == DETERMINISTIC_NONE);
    assert_true(parses("-D -S a") && *effort == DETERMINISTIC_FULL);
    assert_true(parses("-M a") && *effort == DETERMINISTIC_BOUNDED);
    assert_true(parses("-M a -d") && *effort == DETERMINISTIC_NONE);
    assert_true(parses("-D -z") && *effort == DETERMINISTIC_NONE);
}

static void test_each_part_of_a_policy_can_be_switched_alone(void **state)
{
    (void)state;
    const struct strategy *strategy = &settings.strategy;
    assert_true(parses("--switch no-trim,nesting --energy afl --policy paper"));
    struct strategy expected = strategy_preset(POLICY_PAPER);
    expected.has[FEATURE_TRIM] = false;
    expected.has[FEATURE_NESTING] = true;
    assert_memory_equal(strategy->has, expected.has, sizeof expected.has);
    assert_true(strategy->bandit.arms == ARMS_PAPER && strategy->bandit.energy == ENERGY_AFL);
    assert_true(parses("--arms all") && strategy->bandit.energy == ENERGY_ADAPTIVE);
    assert_false(parses("--switch no-trimming"));
    assert_false(parses("--switch no-"));
}

static void test_a_given_weight_wins_over_the_policys_in_any_order(void **state)
{
    (void)state;
    assert_true(parses("--policy paper") && settings.strategy.bandit.gamma == MPMAB_PAPER_GAMMA);
    assert_true(parses("--gamma 0 --policy paper") && settings.strategy.bandit.gamma == 0);
    assert_true(parses("MOBFUZZ_ROUND=0.25") && settings.strategy.bandit.round_ns == 250000000);
    assert_true(parses("--objectives cmp --no-nic") && !settings.strategy.has[FEATURE_NIC]);
    assert_string_equal(settings.objectives, "cmp");
    ASSERT_REFUSED("--round 0", "--lambda -1", "--nic-threshold 0.15", "-j 0", "-j many",
                   "-j 2 -f file", "-j 2 -b 0", "-j 1 -n");
}

static void test_aflpp_values_keep_their_meaning(void **state)
{
    (void)state;
    assert_true(parses("-V 30 -s 0") && settings.stop.after_seconds == 30 && settings.seed.given);
    assert_true(parses("-E 0") && settings.stop.after_runs == 1);
    assert_true(parses("-e .png") && strcmp(settings.target.input_extension, "png") == 0);
    assert_true(parses("AFL_CRASH_EXITCODE=-1") && settings.target.crash_exit_code == 255);
    assert_true(parses("AFL_CRASH_EXITCODE=0") && settings.target.has_crash_exit_code);
    assert_true(parses("AFL_NO_UI=0") && settings.no_screen);
    assert_true(parses("-G 99999999") && settings.mutation.max_bytes == INPUT_MAX_BYTES);
    assert_logged("WARNING: -G is cut");
    ASSERT_REFUSED("-e a/b", "-G 0", "AFL_CRASH_EXITCODE=256", "AFL_KILL_SIGNAL=0");
}

static void test_what_cannot_work_together_or_at_all_is_refused(void **state)
{
    (void)state;
    ASSERT_REFUSED("-n -M a", "-n -S a", "-n -C", "-n -Q", "-n --executor reset", "-g 9 -G 8",
                   "-n AFL_DUMB_FORKSRV=1 AFL_NO_FORKSRV=1", "AFL_NO_FORKSRV=1 --executor fork",
                   "AFL_CUSTOM_MUTATOR_ONLY=1", "AFL_LD_PRELOAD=x.so", "-i again", "-O", "-U", "-W",
                   "-X", "-Y", "-A");
}

static void test_no_variable_of_afl_gets_a_warning(void **state)
{
    (void)state;
    char log[2048] = "";
    FILE *before = log_stream();
    log_use_stream(fmemopen(log, sizeof log, "w"));
    bool ok = parses("AFL_NO_CPU_RED=1 AFL_PATH=x AFL_CC=x AFL_HARDEN=1 AFL_LD_VERBOSE=1 "
                     "AFL_LLVM_LAF_ALL=1 AFL_TMIN_EXACT=1 AFL_LD_LIMIT_MB=1 AFL_TOKEN_FILE=x "
                     "AFL_DRIVER_DONT_DEFER=1 AFL_TESTCACHE_SIZE=1 MOBFUZZ_COUNTERS=none AFLOAT=1");
    fclose(log_stream());
    log_use_stream(before);
    assert_true(ok);
    assert_null(strstr(log, "WARNING"));
}

static void test_a_variable_that_does_not_work_is_never_passed_over(void **state)
{
    (void)state;
    assert_true(parses("AFL_AUTO_RESUME=1 AFL_ROUND=5 MOBFUZZ_NO_UI=1 AFL_PYTHON_MODULE=m "
                       "AFL_ZEBRA_STRIPES=1"));
    assert_logged("Did you mean AFL_AUTORESUME?");
    assert_logged("Did you mean MOBFUZZ_ROUND?");
    assert_logged("Did you mean AFL_NO_UI?");
    assert_logged("WARNING: AFL_PYTHON_MODULE is ignored");
    assert_logged("AFL_ZEBRA_STRIPES is unknown and has no effect.\n");
}

static void assert_well_formed(const struct option_spec *row)
{
    assert_int_equal(!!row->help + !!row->notice + !!row->warning + !!row->refusal, 1);
    assert_int_equal(!!row->help, !!row->parse);

    if (!row->name)
        return;
    char *variable = text_format("MOBFUZZ_%s", row->name);
    for (char *letter = variable + strlen("MOBFUZZ_"); *letter; letter++)
        *letter = *letter == '-' ? '_' : *letter - 'a' + 'A';
    assert_string_equal(row->env, variable);
    free(variable);
}

static void test_every_row_is_whole_and_each_long_option_has_its_variable(void **state)
{
    (void)state;
    const struct option_table tables[] = {
        campaign_options(NULL), algorithm_options(NULL), target_options(NULL),
        mutation_options(NULL), sync_options(NULL),      stop_options(NULL),
        host_options(NULL),     foreign_options(),
    };
    bool flag_is_taken[128] = { false };
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (const struct option_spec *row = tables[t].rows; row < tables[t].rows + tables[t].count;
             row++) {
            assert_well_formed(row);
            assert_false(flag_is_taken[(unsigned char)row->flag]);
            flag_is_taken[(unsigned char)row->flag] = row->flag != 0;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_the_defaults_are_those_of_the_manual),
        scratch_test(test_memory_limits_take_the_forms_of_both_afls),
        scratch_test(test_timeouts_are_whole_milliseconds),
        scratch_test(test_instances_have_safe_names_and_a_share),
        scratch_test(test_a_secondary_skips_the_deterministic_stage_unless_asked),
        scratch_test(test_each_part_of_a_policy_can_be_switched_alone),
        scratch_test(test_a_given_weight_wins_over_the_policys_in_any_order),
        scratch_test(test_aflpp_values_keep_their_meaning),
        scratch_test(test_what_cannot_work_together_or_at_all_is_refused),
        scratch_test(test_no_variable_of_afl_gets_a_warning),
        scratch_test(test_a_variable_that_does_not_work_is_never_passed_over),
        scratch_test(test_every_row_is_whole_and_each_long_option_has_its_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
