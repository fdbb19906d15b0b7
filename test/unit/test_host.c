#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "protocol/syscall.h"
#include "settings/cores.h"
#include "settings/host.h"
#include "test/unit/corpus_fixture.h"

#define CORE_PATTERN "proc/sys/kernel/core_pattern"
#define CPUFREQ      "sys/devices/system/cpu/cpu0/cpufreq/"

static const struct host_rights all_rights = { .can_limit_cores = true, .can_fix_addresses = true };

static void put_slow_host(void)
{
    put_text(CORE_PATTERN, "@/run/reporter\n");
    put_text(CPUFREQ "scaling_governor", "powersave\n");
    put_text(CPUFREQ "scaling_min_freq", "800000\n");
    put_text(CPUFREQ "scaling_max_freq", "3000000\n");
}

static void test_a_slow_host_gets_warnings_and_is_left_as_it_is(void **state)
{
    (void)state;
    put_slow_host();
    host_check(&(struct host_settings){ 0 }, all_rights, ".");
    assert_logged("WARNING: core_pattern sends crashes to a socket");
    assert_logged("WARNING: The CPU governor is powersave");
    assert_text(CPUFREQ "scaling_governor", "powersave\n");
}

static void test_nothing_is_said_of_a_good_or_unknown_host_or_when_asked_not_to(void **state)
{
    (void)state;
    host_check(&(struct host_settings){ 0 }, all_rights, ".");
    put_slow_host();
    host_check(&(struct host_settings){ .skip_governor = true, .skip_core_pattern = true },
               all_rights, ".");
    put_text(CORE_PATTERN, "core\n");
    put_text(CPUFREQ "scaling_min_freq", "3000000\n");
    host_check(&(struct host_settings){ 0 }, all_rights, ".");
    assert_text("../log", "");
}

static void test_a_core_handler_gets_a_warning_only_if_we_cannot_stop_it(void **state)
{
    (void)state;
    const struct host_settings settings = { 0 };
    const struct host_rights hard_limit_of_zero = { .can_fix_addresses = true };
    put_text(CORE_PATTERN, "core\n");
    host_check(&settings, hard_limit_of_zero, ".");
    put_text(CORE_PATTERN, "|/usr/bin/reporter %p\n");
    host_check(&settings, all_rights, ".");
    assert_text("../log", "");

    host_check(&settings, hard_limit_of_zero, ".");
    assert_logged("WARNING: core_pattern pipes");
    assert_logged("ulimit -S -c 0");
}

static void test_addresses_get_a_warning_only_if_they_stay_random(void **state)
{
    (void)state;
    const struct host_rights container = { .can_limit_cores = true };
    put_text("proc/sys/kernel/randomize_va_space", "0\n");
    host_check(&(struct host_settings){ 0 }, container, ".");
    put_text("proc/sys/kernel/randomize_va_space", "2\n");
    host_check(&(struct host_settings){ 0 }, all_rights, ".");
    assert_text("../log", "");

    host_check(&(struct host_settings){ 0 }, container, ".");
    assert_logged("WARNING: Address randomisation");
}

static bool rights_are_true_under_a_hard_limit_of_zero(void)
{
    struct rlimit limit = { 0 };
    int persona = personality(0xffffffff);
    setrlimit(RLIMIT_CORE, &limit);
    struct host_rights rights = host_try_rights();
    getrlimit(RLIMIT_CORE, &limit);
    return limit.rlim_max == 0 && personality(0xffffffff) == persona &&
           rights.can_limit_cores == (setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 }) == 0);
}

static void test_trying_our_rights_tells_the_truth_and_leaves_no_trace(void **state)
{
    (void)state;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(!rights_are_true_under_a_hard_limit_of_zero());
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void test_only_one_fuzzer_can_claim_a_core(void **state)
{
    (void)state;
    put_text("cpu0/online", "1");
    put_text("cpu1/online", "1");
    assert_true(cores_claim(".", 0));
    assert_false(cores_claim(".", 0));
    assert_true(cores_claim(".", 1));
    assert_true(cores_claim("no-such-folder", 0));
}

static void test_a_core_with_a_pinned_process_is_taken(void **state)
{
    (void)state;
    int core = sched_getcpu();
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        cores_pin_to((unsigned)core);
        raise(SIGSTOP);
        _exit(0);
    }
    waitpid(child, NULL, WUNTRACED);

    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    CPU_SET(CPU_SETSIZE - 1, &cores);
    cores_remove_taken(&cores);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_false(CPU_ISSET(core, &cores));
    assert_true(CPU_ISSET(CPU_SETSIZE - 1, &cores));
}

static void test_pinning_never_leaves_the_allowed_set(void **state)
{
    (void)state;
    cpu_set_t before;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    int core = sched_getcpu();
    assert_true(cores_pin_to((unsigned)core));

    struct host_settings another = { .core = { .value = core == 0, .given = true } };
    assert_int_equal(host_prepare(&another), core);
    assert_logged("is not a core that this process may use");
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
}

static void test_the_quota_is_the_least_of_the_cgroup_and_those_above_it(void **state)
{
    (void)state;
    assert_true(isinf(cores_quota(".")));
    put_text("proc/self/cgroup", "0::/a/b/missing\n");
    put_text("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    assert_true(isinf(cores_quota(".")));
    put_text("sys/fs/cgroup/a/cpu.max", "250000 100000\n");
    put_text("sys/fs/cgroup/cpu.max", "800000 100000\n");
    assert_true(cores_quota(".") == 2.5);

    put_text("proc/self/cgroup", "5:memory:/x\n4:cpu,cpuacct:/x\n");
    put_text("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put_text("sys/fs/cgroup/cpu,cpuacct/x/cpu.cfs_quota_us", "150000\n");
    put_text("sys/fs/cgroup/cpu,cpuacct/x/cpu.cfs_period_us", "50000\n");
    assert_true(cores_quota(".") == 3);
}

/* Signal 0 only asks, so a failure here would harm nothing. */
static void test_no_signal_goes_to_an_id_of_one_or_less(void **state)
{
    (void)state;
    for (int id = -2; id <= 1; id++)
        assert_false(signal_process(id, 0) || signal_group(id, 0));
    assert_true(signal_process(getpid(), 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_a_slow_host_gets_warnings_and_is_left_as_it_is),
        scratch_test(test_nothing_is_said_of_a_good_or_unknown_host_or_when_asked_not_to),
        scratch_test(test_a_core_handler_gets_a_warning_only_if_we_cannot_stop_it),
        scratch_test(test_addresses_get_a_warning_only_if_they_stay_random),
        scratch_test(test_trying_our_rights_tells_the_truth_and_leaves_no_trace),
        scratch_test(test_only_one_fuzzer_can_claim_a_core),
        scratch_test(test_a_core_with_a_pinned_process_is_taken),
        scratch_test(test_pinning_never_leaves_the_allowed_set),
        scratch_test(test_the_quota_is_the_least_of_the_cgroup_and_those_above_it),
        scratch_test(test_no_signal_goes_to_an_id_of_one_or_less),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
