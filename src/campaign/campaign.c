#include "campaign/campaign.h"

#include <stdlib.h>

#include "base/stop.h"

void campaign_finish_if(struct campaign *campaign, bool condition, const char *reason)
{
    if (condition && !campaign->ending.reason)
        campaign->ending.reason = reason;
}

bool campaign_check(struct campaign *campaign, bool ok)
{
    campaign->ending.failed |= !ok;
    campaign->ending.in_overtime &= ok;
    campaign_finish_if(campaign, !ok, "there was an error");
    return ok;
}

int campaign_exit_status(const struct campaign *campaign)
{
    if (campaign->ending.failed)
        return EXIT_FAILURE;
    return campaign->faults.has_crash && campaign->settings->fail_on_crash ? EXIT_CRASH_FOUND
                                                                           : EXIT_SUCCESS;
}

static bool has_passed(uint64_t elapsed_ns, uint64_t limit_seconds)
{
    return limit_seconds > 0 && elapsed_ns / NS_PER_SECOND >= limit_seconds;
}

void campaign_check_limits(struct campaign *campaign)
{
    const struct stop_settings *stop = &campaign->settings->stop;
    struct ending *ending = &campaign->ending;
    uint64_t real_ns = clock_now_ns() - campaign->clock.started_ns;
    bool is_idle = campaign->seeds_have_run &&
                   has_passed(real_ns - ending->last_find_ns, stop->after_idle_seconds);
    ending->in_overtime &= !stop_requested() && ending->runs_left > 0;
    campaign_finish_if(campaign, stop_requested(), "a signal asked for it");
    campaign_finish_if(campaign, ending->runs_left == 0, "the run limit was reached");
    campaign_finish_if(campaign, has_passed(real_ns, stop->after_seconds),
                       "the time limit was reached");
    campaign_finish_if(campaign, is_idle, "nothing was found for AFL_EXIT_ON_TIME");
}

void campaign_idle(struct campaign *campaign)
{
    campaign_clock_idle(&campaign->clock);
    campaign_check_limits(campaign);
}

struct entry *campaign_begin_visit(struct campaign *campaign)
{
    if (campaign_is_finished(campaign))
        return NULL;
    struct entry *entry = search_next(campaign->search, campaign->totals.runs);
    if (!entry) {
        error_set(campaign->err, "No usable entry is left in the queue",
                  "every entry now crashes, hangs or has lost its file");
        campaign_check(campaign,
                       error_remedy(campaign->err, "check that the target has not changed"));
        return NULL;
    }
    if (!search_postpones(campaign->search, campaign->clock.now_ns) &&
        mutators_accept(&campaign->mutators, &campaign->store.queue, entry))
        return entry;
    search_on_visit(campaign->search, (struct budget){ 0 });
    campaign_idle(campaign);
    return NULL;
}

void campaign_end_visit(struct campaign *campaign, struct budget spent)
{
    const struct stop_settings *stop = &campaign->settings->stop;
    skip_clear();
    search_on_visit(campaign->search, spent);
    bool nothing_left = campaign->store.queue.pending == 0 &&
                        campaign->search->order.cycles_without_finds > DONE_CYCLES_WITHOUT_FINDS;
    campaign_finish_if(campaign, stop->when_done && nothing_left, "nothing is left to find");
    campaign_finish_if(campaign, stop->after_one_entry, "one entry was fuzzed");
}
