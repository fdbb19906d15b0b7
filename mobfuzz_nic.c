#include "mobfuzz_nic.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/pareto.h"
#include "mutate/havoc.h"

/* The changes that are made near a parent's diff range, if it has one. */
#define NIC_DIFF_PERCENT 80

/* Operators per child. With few, the credit for a gain goes to one that earned it. */
#define NIC_STACK_MAX 2

/* Counts are halved when their sum passes this, so that old lessons fade. With about 200 of weight
 * in the operator table, a sixth of the draws still ignore what was learned. */
#define NIC_COUNT_LIMIT 1024

/* Parents and children. */
#define POOL_MAX (2 * NIC_POPULATION_MAX)

/* Draws of an operator before a child goes without it. */
#define MUTATION_TRIES 8

/* An operator that was applied, and where. */
struct change {
    uint8_t row;
    uint8_t part;
};

/* Where an individual came from. */
struct pedigree {
    size_t origin_size;
    size_t parent; /* its place in the pool, during its first generation */
    struct change changes[NIC_STACK_MAX];
    unsigned change_count;
};

/* Draws an index with a chance in proportion to its share. */
struct lottery {
    uint32_t running_total[MAX(MUTATION_COUNT, NIC_POSITION_PARTS)];
    unsigned count;
};

/* The individuals own their bytes. */
struct pool {
    struct nic_individual individuals[POOL_MAX];
    struct pedigree pedigrees[POOL_MAX];
    size_t count;
    size_t bytes;
};

struct nic {
    combination chosen;
    struct mutator mutator;
    nic_breeder *breeder; /* or NULL */
    void *breeder_context;
    struct nic_counts *counts;
    struct lottery operators;
    struct lottery positions;

    struct objective_values first_parents[NIC_POPULATION_MAX];
    size_t population; /* the number of first parents, and the most that survive a generation */

    struct pool pool;       /* the parents from best to worst, then their children */
    struct pool candidates; /* with values and places, the room for selecting */
    struct objective_values values[POOL_MAX];
    struct pareto_place places[POOL_MAX];
    struct input child;
};

/* Learning which operators and positions pay */

static uint64_t sum_of(const uint32_t *counts, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += counts[i];
    return sum;
}

bool nic_learning_is_valid(const struct nic_learning *learning)
{
    for (combination set = 0; set < COMBINATION_LIMIT; set++) {
        const struct nic_counts *counts = &learning->by_combination[set];
        if (sum_of(counts->operators, MUTATION_COUNT) > NIC_COUNT_LIMIT ||
            sum_of(counts->positions, NIC_POSITION_PARTS) > NIC_COUNT_LIMIT)
            return false;
    }
    return true;
}

static void fade(uint32_t *counts, size_t size)
{
    while (sum_of(counts, size) > NIC_COUNT_LIMIT)
        for (size_t i = 0; i < size; i++)
            counts[i] /= 2;
}

/* Credits the changes of every child that beat its parent in a chosen objective. */
static void learn(struct nic *nic, size_t first_child)
{
    const struct pool *pool = &nic->pool;
    for (size_t i = first_child; i < pool->count; i++) {
        const struct pedigree *pedigree = &pool->pedigrees[i];
        const struct nic_individual *parent = &pool->individuals[pedigree->parent];
        if (!pool->individuals[i].viable ||
            pareto_covers(&parent->values, &pool->individuals[i].values, nic->chosen))
            continue;
        for (unsigned change = 0; change < pedigree->change_count; change++) {
            nic->counts->operators[pedigree->changes[change].row]++;
            nic->counts->positions[pedigree->changes[change].part]++;
        }
    }
    fade(nic->counts->operators, MUTATION_COUNT);
    fade(nic->counts->positions, NIC_POSITION_PARTS);
}

static void lottery_add(struct lottery *lottery, uint32_t share)
{
    uint32_t before = lottery->count ? lottery->running_total[lottery->count - 1] : 0;
    lottery->running_total[lottery->count++] = before + share;
}

static uint8_t lottery_draw(const struct lottery *lottery, struct rng *rng)
{
    uint32_t ticket = (uint32_t)rng_below(rng, lottery->running_total[lottery->count - 1]);
    unsigned index = 0;
    for (unsigned i = 0; i < lottery->count; i++)
        index += lottery->running_total[i] <= ticket;
    return (uint8_t)index;
}

/* Every operator starts from its weight, and the positions share as much between them. So nothing
 * ever has a chance of zero. */
static void refresh_lotteries(struct nic *nic)
{
    uint32_t weights = 0;
    nic->operators.count = 0;
    for (unsigned row = 0; row < MUTATION_COUNT; row++) {
        unsigned weight = mutation_weight(&mutations[row], &nic->mutator);
        lottery_add(&nic->operators, weight ? weight + nic->counts->operators[row] : 0);
        weights += weight;
    }
    nic->positions.count = 0;
    for (unsigned part = 0; part < NIC_POSITION_PARTS; part++)
        lottery_add(&nic->positions, weights / NIC_POSITION_PARTS + nic->counts->positions[part]);
}

/* The first population */

size_t nic_pick_parents(size_t queue_count, struct rng *rng, size_t picked[NIC_POPULATION_MAX])
{
    size_t share = queue_count * NIC_POPULATION_PERCENT / 100;
    size_t wanted = MIN(CLAMP(share, NIC_POPULATION_MIN, NIC_POPULATION_MAX), queue_count);
    for (size_t count = 0; count < wanted;) {
        picked[count] = rng_below(rng, queue_count);
        size_t first = 0;
        while (picked[first] != picked[count])
            first++;
        count += first == count;
    }
    return wanted;
}

struct nic *nic_create(combination chosen, const struct mutator *mutator,
                       struct nic_learning *learning)
{
    struct nic *nic = memory_alloc(1, sizeof *nic);
    nic->chosen = chosen;
    nic->mutator = *mutator;
    nic->counts = &learning->by_combination[chosen];
    nic->child.bytes = memory_alloc(mutator->max_size, 1);
    return nic;
}

void nic_use_breeder(struct nic *nic, nic_breeder *breeder, void *context)
{
    nic->breeder = breeder;
    nic->breeder_context = context;
}

static void release(const struct nic_individual *individual)
{
    free((void *)individual->bytes);
}

void nic_destroy(struct nic *nic)
{
    if (!nic)
        return;
    for (size_t i = 0; i < nic->pool.count; i++)
        release(&nic->pool.individuals[i]);
    free(nic->child.bytes);
    free(nic);
}

static void pool_add(struct pool *pool, const struct nic_individual *individual,
                     const struct pedigree *pedigree)
{
    pool->individuals[pool->count] = *individual;
    pool->pedigrees[pool->count++] = *pedigree;
    pool->bytes += individual->size;
}

static bool has_room(const struct pool *pool, size_t max_count, size_t size)
{
    return pool->count < max_count && pool->bytes + size <= NIC_POPULATION_MAX_BYTES;
}

bool nic_add_parent(struct nic *nic, const struct nic_individual *parent)
{
    if (nic->population == NIC_POPULATION_MAX || !has_room(&nic->pool, POOL_MAX, parent->size))
        return false;
    struct nic_individual copy = *parent;
    copy.bytes = memory_copy(parent->bytes, parent->size);
    copy.viable = true;
    pool_add(&nic->pool, &copy, &(struct pedigree){ .origin_size = parent->size });
    nic->first_parents[nic->population++] = parent->values;
    return true;
}

/* Breeding */

/* The parents are in order, so the better of two is the one with the lower place. */
static size_t tournament(struct rng *rng, size_t parent_count)
{
    size_t one = rng_below(rng, parent_count);
    size_t other = rng_below(rng, parent_count);
    return MIN(one, other);
}

/* The child's tail becomes its other parent's. Both are cut at the same offset, which keeps the
 * fields of a binary format in place. */
static void cross(struct nic *nic, const struct nic_individual *other, size_t cut)
{
    size_t size = MIN(other->size, nic->mutator.max_size);
    if (cut >= size || cut > nic->child.size || size < nic->mutator.min_size)
        return;
    memcpy(nic->child.bytes + cut, other->bytes + cut, size - cut);
    nic->child.size = size;
}

static size_t draw_position(struct nic *nic, struct diff_range diff)
{
    struct rng *rng = nic->mutator.rng;
    if (diff.is_known && rng_chance(rng, NIC_DIFF_PERCENT))
        return havoc_draw_near_diff(rng, diff, nic->child.size);
    size_t positions = nic->child.size + 1;
    size_t part = lottery_draw(&nic->positions, rng);
    return (part * positions + rng_below(rng, positions)) / NIC_POSITION_PARTS;
}

static void mutate(struct nic *nic, struct diff_range diff, struct pedigree *pedigree)
{
    struct rng *rng = nic->mutator.rng;
    unsigned wanted = 1 + (unsigned)rng_below(rng, NIC_STACK_MAX);
    for (unsigned tries = 0; pedigree->change_count < wanted && tries < MUTATION_TRIES; tries++) {
        size_t at = draw_position(nic, diff);
        struct change change = { .row = lottery_draw(&nic->operators, rng),
                                 .part =
                                     (uint8_t)(at * NIC_POSITION_PARTS / (nic->child.size + 1)) };
        if (mutation_apply(&mutations[change.row], &nic->child, at, &nic->mutator))
            pedigree->changes[pedigree->change_count++] = change;
    }
}

/* A cut of 0 means no crossover. Where the diff range is known, a diff splice takes its place. */
static void add_child(struct nic *nic, size_t parent_place, size_t other_place, size_t cut)
{
    const struct nic_individual *parent = &nic->pool.individuals[parent_place];
    const struct nic_individual *other = &nic->pool.individuals[other_place];
    struct pedigree pedigree = { .origin_size = nic->pool.pedigrees[parent_place].origin_size,
                                 .parent = parent_place };

    input_load(&nic->child, parent->bytes, parent->size, &nic->mutator);
    nic->mutator.source = other->bytes;
    nic->mutator.source_size = other->size;
    nic->mutator.source_diff = other->diff;
    if (nic->breeder) {
        nic->breeder(nic->breeder_context, &nic->child, &nic->mutator);
    } else {
        if (cut > 0 && parent->diff.is_known)
            havoc_splice_diff(&nic->mutator, &nic->child, parent->diff);
        else if (cut > 0)
            cross(nic, other, cut);
        mutate(nic, parent->diff, &pedigree);
    }

    struct nic_individual child = { .bytes = memory_copy(nic->child.bytes, nic->child.size),
                                    .size = nic->child.size,
                                    .origin = parent->origin };
    if (parent->diff.is_known)
        child.diff = diff_range_between(parent->bytes, parent->size, child.bytes, child.size);
    pool_add(&nic->pool, &child, &pedigree);
}

/* A queue smaller than the least population grows into it. */
static size_t generation_size(const struct nic *nic)
{
    return MAX(nic->population, NIC_POPULATION_MIN);
}

static void breed(struct nic *nic)
{
    struct rng *rng = nic->mutator.rng;
    struct pool *pool = &nic->pool;
    size_t parent_count = pool->count;
    size_t byte_limit = pool->bytes + NIC_POPULATION_MAX_BYTES;
    refresh_lotteries(nic);

    for (size_t pairs = generation_size(nic) / 2; pairs > 0 && pool->bytes < byte_limit; pairs--) {
        size_t one = tournament(rng, parent_count);
        size_t other = tournament(rng, parent_count);
        size_t shorter = MIN(pool->individuals[one].size, pool->individuals[other].size);
        size_t cut = rng_chance(rng, NIC_CROSSOVER_PERCENT) ? rng_below(rng, shorter) : 0;
        add_child(nic, one, other, cut);
        add_child(nic, other, one, cut);
    }
}

/* Selection */

/* The fastest input is nearly always an empty one, so under speed the population would wither to
 * nothing. A child may lose half of its origin and no more. */
static void reject_withered(struct pool *pool, size_t first_child)
{
    for (size_t i = first_child; i < pool->count; i++) {
        struct nic_individual *child = &pool->individuals[i];
        if (child->size == 0 || 2 * child->size < pool->pedigrees[i].origin_size)
            child->viable = false;
    }
}

static void keep_if_room(struct nic *nic, size_t candidate)
{
    struct nic_individual individual = nic->candidates.individuals[candidate];
    if (has_room(&nic->pool, generation_size(nic), individual.size))
        pool_add(&nic->pool, &individual, &nic->candidates.pedigrees[candidate]);
    else
        release(&individual);
}

/* Leaves the best of the viable individuals in the pool, in order. */
static void select_survivors(struct nic *nic)
{
    struct pool *pool = &nic->pool;
    struct pool *viable = &nic->candidates;
    viable->count = viable->bytes = 0;
    for (size_t i = 0; i < pool->count; i++) {
        if (!pool->individuals[i].viable) {
            release(&pool->individuals[i]);
            continue;
        }
        nic->values[viable->count] = pool->individuals[i].values;
        pool_add(viable, &pool->individuals[i], &pool->pedigrees[i]);
    }
    pareto_sort(nic->values, viable->count, nic->chosen, nic->places);

    pool->count = pool->bytes = 0;
    for (size_t i = 0; i < viable->count; i++)
        keep_if_room(nic, nic->places[i].index);
}

void nic_evolve(struct nic *nic, unsigned generations, nic_evaluate *evaluate, void *context)
{
    struct pool *pool = &nic->pool;
    select_survivors(nic);
    bool go_on = pool->count > 0;
    for (unsigned generation = 0; go_on && generation < generations; generation++) {
        size_t first_child = pool->count;
        breed(nic);
        go_on = evaluate(context, pool->individuals + first_child, pool->count - first_child);
        reject_withered(pool, first_child);
        learn(nic, first_child);
        select_survivors(nic);
    }
    select_survivors(nic); /* none is new any more, so this orders them by their values alone */
}

/* The front */

static bool same_bytes(const struct nic_individual *a, const struct nic_individual *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

/* The pool is in order, so only an earlier individual can be as good as this one. */
static bool adds_to_front(const struct nic *nic, size_t place)
{
    const struct nic_individual *individual = &nic->pool.individuals[place];
    for (size_t i = 0; i < nic->population; i++)
        if (pareto_covers(&nic->first_parents[i], &individual->values, nic->chosen))
            return false;
    for (size_t i = 0; i < place; i++) {
        const struct nic_individual *better = &nic->pool.individuals[i];
        if (pareto_covers(&better->values, &individual->values, nic->chosen) ||
            same_bytes(better, individual))
            return false;
    }
    return true;
}

size_t nic_front(const struct nic *nic, struct nic_individual front[NIC_FRONT_MAX])
{
    size_t count = 0;
    for (size_t place = 0; place < nic->pool.count && count < NIC_FRONT_MAX; place++)
        if (adds_to_front(nic, place))
            front[count++] = nic->pool.individuals[place];
    return count;
}
