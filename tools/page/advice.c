#include "tools/page/advice.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config.h"
#include "corpus/stats_reader.h"
#include "report/status.h"
#include "report/words.h"

/* A campaign is called stalled if it has run this long and found nothing in its second half. */
#define STALLED_MIN_SECONDS 30u

/* Above this share of the runs, timeouts take most of the time. */
#define MANY_TIMEOUTS_ONE_IN 200u

/* Frees the text. */
static void say(struct name_list *advice, char *text)
{
    name_list_add(advice, text);
    free(text);
}

static void advise_on_progress(const char *stats, struct name_list *advice)
{
    uint64_t seconds = stats_run_seconds(stats);
    uint64_t now = stats_number(stats, "last_update");
    uint64_t last_find = stats_number(stats, "last_path");
    if (last_find == 0 && stats_number(stats, "execs_done") >= STILL_OBJECTIVE_RUNS)
        name_list_add(advice, "Nothing new has been found at all. Check that the program reads its "
                              "input from @@ or standard input, and that it accepts the seeds.");
    else if (last_find && seconds >= STALLED_MIN_SECONDS && now > last_find + seconds / 2)
        say(advice,
            text_format("The campaign has stalled: nothing new was found in the last %s of %s. "
                        "More time is unlikely to help. See what is never reached with --coverage, "
                        "and then add seeds or a dictionary for it, give the program other "
                        "options, or take checksum tests out of the fuzzed build.",
                        words_duration(1000 * (now - last_find)).text,
                        words_duration(1000 * seconds).text));
}

static void advise_on_stability(const char *stats, struct name_list *advice)
{
    uint64_t percent = stats_number(stats, "stability");
    if (stats_has_number(stats, "stability") && percent < REPORT_UNSTABLE_PERCENT)
        say(advice,
            text_format("The program is unstable: only %u%% of its edges are the same when an "
                        "input is run again, so some finds are noise. Look for clocks, random "
                        "numbers and threads, and in a harness for state that outlives an input.",
                        (unsigned)percent));
    if (stats_number(stats, "unconfirmed") > 0)
        name_list_add(advice, "Some crashes did not repeat in a fresh process. They are in "
                              "unconfirmed/, and what they printed is in reports/.");
    if (stats_number(stats, "target_restarts") > 0)
        say(advice,
            text_format(
                "The program had to be started again %s. It may die while starting, signal its "
                "parent or write to memory "
                "at random, or the machine may be short of memory.",
                words_amount(stats_number(stats, "target_restarts"), "time", "times").text));
}

static void advise_on_speed(const char *stats, struct name_list *advice)
{
    uint64_t runs = stats_number(stats, "execs_done");
    if (runs < REPORT_SLOW_SPEED * stats_run_seconds(stats))
        name_list_add(advice,
                      "The program is slow. Use smaller seeds, put its set-up before __AFL_INIT, "
                      "or write a harness. A sanitizer costs less when it is given with -w.");
    if (stats_number(stats, "total_timeouts") > runs / MANY_TIMEOUTS_ONE_IN)
        name_list_add(advice, "Many runs time out, and take much of the time. Mend the hangs, or "
                              "bound the sizes that an input can ask for.");

    char *reason = stats_text(stats, "executor_reason");
    if (*reason && strcmp(reason, "none") != 0)
        say(advice, text_format("A faster executor could not be used: %s.", reason));
    free(reason);
}

void advice_for(const char *stats, struct name_list *advice)
{
    advise_on_progress(stats, advice);
    advise_on_stability(stats, advice);
    advise_on_speed(stats, advice);
}
