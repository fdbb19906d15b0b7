#include "search/earned_share.h"

#include "base/clock.h"
#include "base/numbers.h"

/* What each turn of the stage leaves of the earlier evidence: a memory of about 50 turns. */
#define MEMORY 0.98

static struct yield faded(struct yield yield)
{
    return (struct yield){ yield.reward * MEMORY, yield.exposure * MEMORY };
}

void earned_share_note_havoc(struct earned_share *share, double reward, uint64_t spent_ns)
{
    yield_add(&share->havoc, reward, (double)spent_ns / NS_PER_SECOND);
}

void earned_share_charge(struct earned_share *share, struct share_range range, double reward,
                         uint64_t spent_ns)
{
    yield_add(&share->own, reward, (double)spent_ns / NS_PER_SECOND);
    /* Until havoc has run, there is nothing to fall behind. */
    double havoc_rate =
        share->havoc.exposure > 0 ? (share->havoc.reward + 1) / share->havoc.exposure : 0;
    double lead = (share->own.reward + 1) / (share->own.exposure * havoc_rate + 1);
    double percent = CLAMP(range.usual * lead * lead, range.least, range.most);
    share->due_ns += (uint64_t)((double)spent_ns * 100 / percent);
    share->own = faded(share->own);
    share->havoc = faded(share->havoc);
}
