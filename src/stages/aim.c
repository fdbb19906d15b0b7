/* Mutates the bytes that the code at an aim depends on, in the entries that do something new there.
 * Until an aim is reached, the nearest point of the way to it stands for it.
 *
 * The other stages treat all of the program alike, and so would spend most of an aimed campaign on
 * what has no bearing on its aims. */
#include <limits.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "stages/aim/probe.h"
#include "stages/stage.h"

extern const struct stage stage_aim;

/* Its shares of the time. The way to an aim is mostly found by the other stages. */
#define REACHED_TIME_PERCENT   55
#define UNREACHED_TIME_PERCENT 15

/* What it gets on top when an aim is first reached. */
#define ARRIVAL_RUNS   2000u
#define ARRIVAL_MAX_NS (NS_PER_SECOND / 2)

#define SUBJECTS_MAX     256u
#define PROBES_PER_TURN  48u
#define MUTANTS_PER_TURN 48u

/* One probe may miss that a stretch matters, so a map is begun anew after this many turns, and
 * whenever they have doubled. */
#define FIRST_MAP_TURNS 32u

/* Of the entries that do something new at one aim, each starts this many runs after the one before.
 * The later ones are mostly broken forms of the first. */
#define LEAD_RUNS 256u

/* An entry, and the aims that it is mutated for. */
struct subject {
    struct entry *entry;
    struct aim_nearness zone;
    uint64_t spent_ns; /* with the lead of those before it */
    uint64_t turns;
    uint32_t size; /* that the entry had when its map was begun */
    struct byte_map map;
};

/* The work on the aims that are reached, or that on the others. */
struct front {
    struct subject subjects[SUBJECTS_MAX];
    size_t count;
    struct time_share share;
    uint64_t spent_ns[AIM_GROUPS]; /* a subject counts for the first group of its zone */
};

struct aimer {
    struct front reached;
    struct front unreached;
    size_t entries_seen;
    struct {
        uint8_t nearness;
        unsigned count;
    } enrolled[AIM_GROUPS];
    struct {
        uint64_t mutants;
        uint64_t arrivals;
    } of_operator[MUTATION_COUNT];
};

/* ---- Which entry ---- */

/* One that only follows its parent to the same aims starts from the parent's map. */
static void add_subject(struct front *front, struct entry *entry, struct aim_nearness zone,
                        uint64_t lead_ns)
{
    struct subject subject = { .entry = entry, .zone = zone, .spent_ns = lead_ns };
    struct subject *last_in_line = front->subjects;
    for (struct subject *other = front->subjects; other < front->subjects + front->count; other++) {
        if (other->spent_ns > last_in_line->spent_ns)
            last_in_line = other;
        if (other->entry == entry->parent && other->size == entry->size && lead_ns > 0) {
            subject.map = other->map;
            subject.size = other->size;
        }
    }
    *(front->count < SUBJECTS_MAX ? &front->subjects[front->count++] : last_in_line) = subject;
}

/* An entry is mutated for those of its aims that have the fewest entries, or an aim that every
 * input reaches would set the tone. */
static void enrol(struct aimer *aimer, struct front *front, struct entry *entry, double run_ns)
{
    struct aim_nearness zone = { 0 };
    unsigned fewest = UINT_MAX;
    for (size_t i = 0; i < AIM_GROUPS; i++) {
        uint8_t nearness = entry->nearness.of_group[i];
        bool is_reached = nearness == AIM_REACHED;
        if (!(entry->new_at_aims >> i & 1) || is_reached != (front == &aimer->reached))
            continue;
        unsigned earlier = aimer->enrolled[i].nearness < nearness ? 0 : aimer->enrolled[i].count;
        aimer->enrolled[i].nearness = nearness;
        aimer->enrolled[i].count = earlier + 1;
        if (earlier < fewest)
            zone = (struct aim_nearness){ 0 };
        if (earlier <= fewest)
            zone.of_group[i] = nearness;
        fewest = MIN(fewest, earlier);
    }
    if (fewest < UINT_MAX)
        add_subject(front, entry, zone, (uint64_t)(fewest * run_ns * LEAD_RUNS));
    if (fewest == 0 && front == &aimer->reached)
        front->share.advance_ns += MIN((uint64_t)(run_ns * ARRIVAL_RUNS), ARRIVAL_MAX_NS);
}

static void enrol_new_entries(struct aimer *aimer, const struct search *search)
{
    for (; aimer->entries_seen < search->queue->count; aimer->entries_seen++) {
        struct entry *entry = search->queue->entries[aimer->entries_seen];
        enrol(aimer, &aimer->reached, entry, search->typical_run_ns);
        enrol(aimer, &aimer->unreached, entry, search->typical_run_ns);
    }
}

static bool is_overtaken(const struct subject *subject, const struct aim_nearness *nearest)
{
    for (size_t i = 0; i < AIM_GROUPS; i++)
        if (subject->zone.of_group[i] > 0 && subject->zone.of_group[i] == nearest->of_group[i])
            return false;
    return true;
}

static size_t group_of(const struct subject *subject)
{
    size_t group = 0;
    while (subject->zone.of_group[group] == 0)
        group++;
    return group;
}

static bool is_before(const struct front *front, const struct subject *a, const struct subject *b)
{
    uint64_t a_ns = front->spent_ns[group_of(a)];
    uint64_t b_ns = front->spent_ns[group_of(b)];
    return a_ns != b_ns ? a_ns < b_ns : a->spent_ns < b->spent_ns;
}

/* NULL if the front has none, or has had its time. */
static struct subject *choose_subject(const struct runner *runner, struct front *front)
{
    if (!time_share_allows(&front->share, runner_now_ns(runner)))
        return NULL;
    struct subject *best = NULL;
    for (struct subject *each = front->subjects; each < front->subjects + front->count; each++) {
        if (!entry_is_usable(each->entry) ||
            is_overtaken(each, &runner_queue(runner)->favoured.nearest))
            each->spent_ns = UINT64_MAX / 2; /* the first to be replaced */
        else if (!best || is_before(front, each, best))
            best = each;
    }
    return best;
}

/* ---- The mutants ---- */

/* An operator is wanted by how often its mutants still arrive. In a binary format, for one, few do
 * that have grown or shrunk. */
static void weigh_operators(const struct aimer *aimer, double chances[MUTATION_COUNT])
{
    double highest = 0;
    for (size_t i = 0; i < MUTATION_COUNT; i++) {
        double rate = (double)(aimer->of_operator[i].arrivals + 1) /
                      (double)(aimer->of_operator[i].mutants + 2);
        chances[i] = rate * rate;
        highest = MAX(highest, chances[i]);
    }
    for (size_t i = 0; i < MUTATION_COUNT; i++)
        chances[i] /= highest;
}

static void learn_from(struct aimer *aimer, const struct runner *runner,
                       const struct subject *subject, struct trial trial)
{
    bool arrives =
        trial.run->result.outcome != OUTCOME_TIMEOUT &&
        aims_steps_short_of(runner_aims(runner), &subject->zone, trial.run->result.edges) == 0;
    for (operator_set rest = trial.origin->operators; rest; rest &= rest - 1) {
        aimer->of_operator[__builtin_ctzll(rest)].mutants++;
        aimer->of_operator[__builtin_ctzll(rest)].arrivals += arrives;
    }
}

static void run_mutants(struct runner *runner, struct aimer *aimer, const struct subject *subject)
{
    struct mutators *mutators = runner_mutators(runner);
    struct havoc *havoc = &mutators->havoc;
    struct input *mutant = &mutators->mutant;
    double chances[MUTATION_COUNT];
    weigh_operators(aimer, chances);
    for (unsigned made = 0; made < MUTANTS_PER_TURN && (made == 0 || runner_has_time(runner));) {
        runner_begin_batch(runner);
        runner_lend_source(runner);
        for (; made < MUTANTS_PER_TURN && !runner_batch_is_full(runner); made++) {
            struct origin origin = { .op = "aim", .source = subject->entry->id };
            input_load(mutant, mutators->original.bytes, mutators->original.size, &havoc->mutator);
            origin.stacked = havoc_mutate_by_map(havoc, mutant, &subject->map, chances);
            origin.operators = havoc->last_operators;
            runner_add_mutant(runner, mutant->bytes, mutant->size, &origin, 0);
        }
        for (size_t i = runner_run(runner); i-- > 0;)
            learn_from(aimer, runner, subject, runner_trial(runner, i));
    }
    havoc->mutator.source_size = 0;
}

static void renew_map_if_due(struct subject *subject)
{
    subject->turns++;
    bool is_old = subject->turns >= FIRST_MAP_TURNS && __builtin_popcountll(subject->turns) == 1;
    if (is_old || subject->size != subject->entry->size || subject->map.count == 0) {
        subject->size = subject->entry->size;
        byte_map_init(&subject->map, subject->size);
    }
}

/* False if the front has nothing to do now. */
static bool take_turn(struct runner *runner, struct aimer *aimer, struct front *front)
{
    enrol_new_entries(aimer, runner_search(runner));
    struct subject *subject = choose_subject(runner, front);
    if (!subject || !runner_load(runner, subject->entry))
        return false;
    uint64_t started_ns = runner_now_ns(runner);
    runner_begin(runner, stage_aim.name, subject->entry,
                 search_budget_for_runs(runner_search(runner), PROBES_PER_TURN + MUTANTS_PER_TURN));
    renew_map_if_due(subject);
    probe_bytes(runner, &subject->zone, &subject->map, PROBES_PER_TURN);
    run_mutants(runner, aimer, subject);
    uint64_t spent_ns = runner_now_ns(runner) - started_ns;
    subject->spent_ns += spent_ns;
    front->spent_ns[group_of(subject)] += spent_ns;
    front->share.spent_ns += spent_ns;
    return true;
}

static bool wants(const struct runner *runner, UNUSED const void *state,
                  UNUSED const struct entry *entry)
{
    return runner_aims(runner)->group_count > 0 && !runner_settings(runner)->mutation.custom_only &&
           !runner_mutators(runner)->has_only_harness;
}

static void run(struct runner *runner, void *state, UNUSED struct entry *entry,
                UNUSED struct budget budget)
{
    struct aimer *aimer = state;
    aimer->reached.share.percent = REACHED_TIME_PERCENT;
    aimer->unreached.share.percent = UNREACHED_TIME_PERCENT;
    while (
        !skip_requested() && !search_round_is_over(runner_search(runner), runner_now_ns(runner)) &&
        (take_turn(runner, aimer, &aimer->unreached) || take_turn(runner, aimer, &aimer->reached)))
        continue;
}

const struct stage stage_aim = {
    .name = "aim",
    .terms = { .feature = FEATURE_PRIORITY, .length = LENGTH_VISIT },
    .state_bytes = sizeof(struct aimer),
    .wants = wants,
    .run = run,
};
