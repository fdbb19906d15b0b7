#include "search/priority.h"

#include <math.h>

#include "base/numbers.h"
#include "feedback/objectives.h"

/* The effort, in full visits, that a new entry counts as having had. About one first visit. */
#define FIRST_EFFORT 0.25

/* New edges add to an entry's worth up to this many. The first seed's are its whole trace. */
#define WORTH_MAX_EDGES 100u

/* A best entry is worth one more for every so many favourites. That keeps its share of the time
 * near 2% however large the program is. */
#define FAVOURITES_PER_HOLDER_WORTH 16.0

/* All of them together are worth at most one such, and this much more for each favourite. That is
 * about a seventh of what the favourites are worth. */
#define RECURSION_WORTH_PER_FAVOURITE 0.5

struct choice {
    struct entry *entry;
    double promise;
};

static combination objectives_kept_for(const struct entry *entry)
{
    const struct novelty *novelty = &entry->novelty;
    return novelty->records |
           (novelty->reasons & KEEP_STACK ? combination_of(OBJECTIVE_STACK) : 0) |
           (novelty->reasons & KEEP_SITE ? combination_of(OBJECTIVE_CMP) : 0);
}

static bool has_less_future(const struct recursion *one, const struct recursion *other)
{
    return one->rises != other->rises ? one->rises < other->rises
                                      : one->deepest->id < other->deepest->id;
}

/* The place of the function in this slot. Failing that a free one, or the stalest of those that
 * have risen least. */
static struct recursion *place_for(struct recursion recursions[RECURSIONS_MAX], uint32_t slot)
{
    struct recursion *least = recursions;
    for (struct recursion *place = recursions; place < recursions + RECURSIONS_MAX; place++) {
        if (!place->deepest || place->deepest->novelty.stack_slot == slot)
            return place;
        if (has_less_future(place, least))
            least = place;
    }
    *least = (struct recursion){ 0 };
    return least;
}

static void follow_recursion(struct climbers *climbers, struct entry *entry)
{
    struct recursion *recursion = place_for(climbers->recursions, entry->novelty.stack_slot);
    recursion->rises += recursion->deepest && !(entry->novelty.reasons & KEEP_EDGE);
    recursion->deepest = entry;
}

static void take_in_climbers(struct climbers *climbers, const struct queue *queue)
{
    for (; climbers->entries_seen < queue->count; climbers->entries_seen++) {
        struct entry *entry = queue->entries[climbers->entries_seen];
        if (objectives_kept_for(entry))
            climbers->entries[climbers->added++ % CLIMBERS_MAX] = entry;
        if (entry->novelty.reasons & KEEP_STACK)
            follow_recursion(climbers, entry);
    }
}

static double worth_for_coverage(const struct entry *entry)
{
    return 1 + sqrt(MIN(entry->novelty.new_edges, WORTH_MAX_EDGES));
}

/* By how near the entry comes to the record of a chosen objective that it was kept for. */
static double worth_as_climber(const struct entry *entry, const struct favoured *favoured)
{
    double nearest = 0;
    for (combination rest = objectives_kept_for(entry) & favoured->chosen; rest; rest &= rest - 1) {
        int objective = __builtin_ctz(rest);
        const struct entry *best = favoured->best[objective];
        if (best)
            nearest = MAX(nearest, entry->values.value[objective] / best->values.value[objective]);
    }
    return CLIMBER_WORTH * sqrt(nearest);
}

/* The fastest entry is nearly always one that the program refuses at once. */
static double worth_as_holder(unsigned objective, const struct favoured *favoured)
{
    if (objective == OBJECTIVE_SPEED)
        return CLIMBER_WORTH;
    return CLIMBER_WORTH + (double)favoured->cover_count / FAVOURITES_PER_HOLDER_WORTH;
}

static void consider(struct choice *best, struct entry *entry, double worth)
{
    double promise = worth / (FIRST_EFFORT + entry->effort);
    if (promise <= 0 || promise < best->promise || !entry_is_usable(entry))
        return;
    if (!best->entry || promise > best->promise || entry->id > best->entry->id)
        *best = (struct choice){ entry, promise };
}

static double worth_as_recursion(const struct recursion *recursion)
{
    return MIN(WORTH_PER_RISE * recursion->rises, RECURSION_MAX_WORTH);
}

/* One recursion may end in many functions, so together they have a limit. */
static void consider_recursions(struct choice *best, const struct recursion *recursions,
                                const struct favoured *favoured)
{
    size_t count = 0;
    double total = 0;
    while (count < RECURSIONS_MAX && recursions[count].deepest)
        total += worth_as_recursion(&recursions[count++]);
    double limit =
        RECURSION_MAX_WORTH + RECURSION_WORTH_PER_FAVOURITE * (double)favoured->cover_count;
    double scale = limit / MAX(total, limit);
    for (size_t i = 0; i < count; i++)
        consider(best, recursions[i].deepest, scale * worth_as_recursion(&recursions[i]));
}

struct entry *most_promising(struct climbers *climbers, const struct queue *queue)
{
    const struct favoured *favoured = &queue->favoured;
    struct choice best = { 0 };
    for (size_t i = 0; i < favoured->cover_count; i++)
        consider(&best, favoured->cover[i], worth_for_coverage(favoured->cover[i]));

    take_in_climbers(climbers, queue);
    for (size_t i = 0; i < MIN(climbers->added, CLIMBERS_MAX); i++)
        consider(&best, climbers->entries[i], worth_as_climber(climbers->entries[i], favoured));
    if (combination_has(favoured->chosen, OBJECTIVE_STACK))
        consider_recursions(&best, climbers->recursions, favoured);

    for (unsigned objective = 0; objective < OBJECTIVE_COUNT; objective++)
        if (combination_has(favoured->chosen, objective) && favoured->best[objective])
            consider(&best, favoured->best[objective], worth_as_holder(objective, favoured));
    return best.entry;
}
