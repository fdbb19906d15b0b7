#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "executor/executor.h"
#include "protocol/instrumentation.h"
#include "test/unit/fake_backend.h"

enum { SITE = 5, FAR_EDGE = 70000, FUNCTION = 9, TIMEOUT_MS = 20 };

static struct executor *executor;
static struct batch batch;
static struct error err;

static void parser(struct fake_run *run)
{
    for (size_t i = 0; i < run->size; i++)
        fake_edge(run, 1);
    fake_stack(run, FUNCTION, 100 * run->size);
    if (run->size == 0)
        fake_hang(run);
    if (run->size == 4 && fake_compare(run, SITE, run->input, "BOOM", 4))
        fake_crash(run);
    fake_edge(run, FAR_EDGE);
}

static int start(void **state)
{
    (void)state;
    batch = (struct batch){ .timeout_ms = TIMEOUT_MS };
    executor = executor_start(&(struct target_config){ .backend = fake_backend(parser) }, &err);
    return executor == NULL;
}

static int stop(void **state)
{
    (void)state;
    executor_stop(executor);
    batch_free(&batch);
    return 0;
}

static struct run_result run_text(const char *text, unsigned flags)
{
    batch_add(&batch, (const uint8_t *)text, strlen(text), flags);
    assert_true(executor_run(executor, &batch, &err));
    return batch.runs[batch.done - 1].result;
}

static void test_a_result_holds_what_the_program_did_in_that_run_alone(void **state)
{
    (void)state;
    run_text("BOO and more", 0);
    struct run_result result = run_text("BOxx", RUN_WANT_OPERANDS);
    assert_true(result.outcome == OUTCOME_OK && result.fresh);
    assert_true(trace_equal(result.edges,
                            (struct trace){ (uint32_t[]){ 1 << 8 | 8, FAR_EDGE << 8 | 1 }, 2 }));
    assert_true(trace_equal(result.sites, (struct trace){ (uint32_t[]){ SITE << 8 | 2 }, 1 }));
    assert_int_equal(result.counters[COUNTER_WORK], 5);
    assert_int_equal(result.counters[COUNTER_CMP_BYTES], 2);
    assert_int_equal(result.counters[COUNTER_STACK_BYTES], 400);
    assert_int_equal(result.deepest_function, FUNCTION);
    assert_int_equal(result.duration_ns, 6 * NS_PER_US);
    assert_int_equal(result.comparisons.count, 1);
    assert_memory_equal(result.comparisons.items[0].right.bytes, "BOOM", 4);
    assert_int_equal(run_text("BOxx", 0).comparisons.count, 0);
    assert_true(executor_status(executor)->map_edges > FAR_EDGE);
}

static void test_a_trace_comes_back_only_if_it_is_new_or_wanted(void **state)
{
    (void)state;
    assert_true(run_text("a", 0).has_trace);
    executor_seen(executor)->edges[1] = executor_seen(executor)->edges[FAR_EDGE] = 1;
    assert_false(run_text("a", 0).has_trace);
    assert_true(run_text("a", RUN_WANT_TRACE).has_trace);
}

static void test_a_crash_or_a_hang_ends_the_run_and_a_check_keeps_its_deaths(void **state)
{
    (void)state;
    batch.is_check = true;
    struct run_result crash = run_text("BOOM", 0);
    assert_true(crash.outcome == OUTCOME_CRASH && crash.signal == SIGSEGV);
    assert_int_equal(crash.edges.count, 1);
    assert_int_equal(cell_value(crash.sites.cells[0]), SITE_COMPLETE | 4);
    struct run_result hang = run_text("", 0);
    assert_true(hang.outcome == OUTCOME_TIMEOUT && hang.duration_ns == TIMEOUT_MS * NS_PER_MS);
    assert_int_equal(executor_deaths(executor)->count, 1);
}

static void test_every_call_of_the_executor_works_with_no_process(void **state)
{
    (void)state;
    assert_true(executor_status(executor)->has_counters);
    assert_int_equal(executor_status(executor)->kind, EXECUTOR_FORK);
    struct objective_names declared = executor_declared_objectives(executor);
    assert_string_equal(declared.name[0], "");
    executor_pursue(executor, &declared);
    assert_true(executor_check_input_file(executor, (const uint8_t *)"a", 1, TIMEOUT_MS, &err));
    executor_add_stderr(executor, (const uint8_t *)"a", 1, &err);
    executor_restart(executor);
    assert_int_equal(run_text("a", 0).outcome, OUTCOME_OK);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_result_holds_what_the_program_did_in_that_run_alone),
        TEST(test_a_trace_comes_back_only_if_it_is_new_or_wanted),
        TEST(test_a_crash_or_a_hang_ends_the_run_and_a_check_keeps_its_deaths),
        TEST(test_every_call_of_the_executor_works_with_no_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
