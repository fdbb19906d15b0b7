#include "base/pareto.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Items are put in order by a key, from the greatest down. */
struct keyed {
    double key;
    size_t item;
};

/* The points being ranked, and their chosen objectives as a list. */
struct space {
    const struct objective_values *points;
    combination chosen;
    unsigned axes[OBJECTIVE_MAX];
    unsigned axis_count;
};

#define NO_POINT SIZE_MAX

/* Up to this many items, inserting each is faster than merging. */
#define SHORT_RUN 16

bool pareto_covers(const struct objective_values *a, const struct objective_values *b,
                   combination chosen)
{
    for (combination rest = chosen; rest; rest &= rest - 1) {
        int objective = __builtin_ctz(rest);
        if (a->value[objective] < b->value[objective])
            return false;
    }
    return true;
}

static struct space space_of(const struct objective_values *points, combination chosen)
{
    struct space space = { .points = points, .chosen = chosen };
    for (unsigned objective = 0; objective < OBJECTIVE_MAX; objective++)
        if (combination_has(chosen, objective))
            space.axes[space.axis_count++] = objective;
    return space;
}

/* An axis that the space lacks is 0 for every point. */
static double coordinate(const struct space *space, size_t point, unsigned axis)
{
    return axis < space->axis_count ? space->points[point].value[space->axes[axis]] : 0;
}

static bool covers(const struct space *space, size_t a, size_t b)
{
    return pareto_covers(&space->points[a], &space->points[b], space->chosen);
}

static void sort_short_run(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct keyed moved = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key < moved.key; place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

static void merge(const struct keyed *from, size_t middle, size_t count, struct keyed *to)
{
    size_t left = 0;
    size_t right = middle;
    while (left < middle && right < count) {
        bool take_right = from[right].key > from[left].key;
        *to++ = from[take_right ? right : left];
        right += take_right;
        left += !take_right;
    }
    memcpy(to, from + left, (middle - left) * sizeof *to);
    memcpy(to + (middle - left), from + right, (count - right) * sizeof *to);
}

/* A stable merge sort, which needs count spare items. NIC sorts several times
 * per generation, and qsort's call for each comparison would be most of its cost. */
static void sort_falling(struct keyed *items, size_t count, struct keyed *spare)
{
    for (size_t at = 0; at < count; at += SHORT_RUN)
        sort_short_run(items + at, MIN(SHORT_RUN, count - at));

    struct keyed *from = items;
    struct keyed *to = spare;
    for (size_t width = SHORT_RUN; width < count; width *= 2) {
        for (size_t at = 0; at < count; at += 2 * width)
            merge(from + at, MIN(width, count - at), MIN(2 * width, count - at), to + at);
        struct keyed *merged = to;
        to = from;
        from = merged;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

/* By this axis, and ties by the axes after it. */
static void sort_by_axes(const struct space *space, unsigned axis, struct keyed *items,
                         size_t count, struct keyed *spare)
{
    if (count < 2 || axis == space->axis_count)
        return;
    for (size_t i = 0; i < count; i++)
        items[i].key = coordinate(space, items[i].item, axis);
    sort_falling(items, count, spare);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (end = first + 1; end < count && items[end].key == items[first].key;)
            end++;
        sort_by_axes(space, axis + 1, items + first, end - first, spare);
    }
}

/* Returns the points in an order where each comes after all that dominate it, and equal ones are
 * neighbours, followed by as many spare items. The caller frees it. */
static struct keyed *dominators_first(const struct space *space, size_t count)
{
    struct keyed *order = memory_alloc(2 * count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i].item = i;
    sort_by_axes(space, 0, order, count, order + count);
    return order;
}

/* For each point, 1 plus the number of points that beat it on the second axis. */
static size_t *second_axis_levels(const struct space *space, size_t count)
{
    struct keyed *order = memory_alloc(2 * count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){ coordinate(space, i, 1), i };
    sort_falling(order, count, order + count);

    size_t *levels = memory_alloc(count, sizeof *levels);
    for (size_t i = 0; i < count; i++) {
        bool tied = i > 0 && order[i].key == order[i - 1].key;
        levels[order[i].item] = tied ? levels[order[i - 1].item] : i + 1;
    }
    free(order);
    return levels;
}

/* A Fenwick tree of maxima, over levels from 1. */
static double tree_best_up_to(const double *tree, size_t level)
{
    double best = -INFINITY;
    for (; level > 0; level &= level - 1)
        best = MAX(best, tree[level - 1]);
    return best;
}

static void tree_raise(double *tree, size_t size, size_t level, double value)
{
    for (; level <= size; level += level & -level)
        tree[level - 1] = MAX(tree[level - 1], value);
}

static bool any_covers(const struct space *space, const size_t *others, size_t count, size_t point)
{
    for (size_t i = 0; i < count; i++)
        if (covers(space, others[i], point))
            return true;
    return false;
}

static int compare_indexes(const void *a, const void *b)
{
    size_t left = *(const size_t *)a;
    size_t right = *(const size_t *)b;
    return (left > right) - (left < right);
}

/* Sweeps down the first axis. The tree tells whether a point of the front so far is as good on the
 * second and third too, so only further axes need a search of the front. */
size_t pareto_front(const struct objective_values *points, size_t count, combination chosen,
                    size_t *front)
{
    struct space space = space_of(points, chosen);
    struct keyed *order = dominators_first(&space, count);
    size_t *levels = second_axis_levels(&space, count);
    double *tree = memory_alloc(count, sizeof *tree);
    for (size_t i = 0; i < count; i++)
        tree[i] = -INFINITY;

    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        size_t point = order[i].item;
        double third = coordinate(&space, point, 2);
        if (tree_best_up_to(tree, levels[point]) >= third &&
            (space.axis_count <= 3 || any_covers(&space, front, found, point)))
            continue;
        tree_raise(tree, count, levels[point], third);
        front[found++] = point;
    }
    if (found > 1)
        qsort(front, found, sizeof *front, compare_indexes);
    free(tree);
    free(levels);
    free(order);
    return found;
}

/* Lists of points, one per front, each linked from its newest. */
struct lists {
    size_t *newest; /* by rank */
    size_t *older;  /* by point */
};

/* Repeats are in no list. */
struct fronts {
    struct lists members;
    struct lists guards; /* the few members that a later point must be compared with */
    unsigned count;
};

/* The caller frees newest, which holds both arrays. */
static struct lists lists_create(size_t count)
{
    struct lists lists = { .newest = memory_alloc(2 * count, sizeof(size_t)) };
    lists.older = lists.newest + count;
    for (size_t rank = 0; rank < count; rank++)
        lists.newest[rank] = NO_POINT;
    return lists;
}

static void lists_add(struct lists *lists, unsigned rank, size_t point)
{
    lists->older[point] = lists->newest[rank];
    lists->newest[rank] = point;
}

/* Points arrive by falling first axis, so that one is settled already. */
static bool covers_on_later_axes(const struct space *space, size_t a, size_t b)
{
    bool covered = true;
    for (unsigned axis = 1; axis < space->axis_count; axis++)
        covered &= coordinate(space, a, axis) >= coordinate(space, b, axis);
    return covered;
}

static bool front_covers(const struct space *space, const struct lists *guards, unsigned rank,
                         size_t point)
{
    for (size_t guard = guards->newest[rank]; guard != NO_POINT; guard = guards->older[guard])
        if (covers_on_later_axes(space, guard, point))
            return true;
    return false;
}

/* A guard that the new one covers can keep out nothing that the new one would not. */
static void add_guard(const struct space *space, struct lists *guards, unsigned rank, size_t point)
{
    for (size_t *link = &guards->newest[rank]; *link != NO_POINT;) {
        if (covers_on_later_axes(space, point, *link))
            *link = guards->older[*link];
        else
            link = &guards->older[*link];
    }
    lists_add(guards, rank, point);
}

/* Whatever a front dominates, every earlier front dominates too, so bisection finds the rank. */
static unsigned join_front(const struct space *space, struct fronts *fronts, size_t point)
{
    unsigned low = 0;
    unsigned high = fronts->count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (front_covers(space, &fronts->guards, middle, point))
            low = middle + 1;
        else
            high = middle;
    }
    fronts->count = MAX(fronts->count, low + 1);
    lists_add(&fronts->members, low, point);
    add_guard(space, &fronts->guards, low, point);
    return low;
}

/* Adds the gap between each member's neighbours along one axis. */
static void add_crowding(const struct space *space, unsigned axis, struct keyed *members,
                         size_t count, struct pareto_place *by_point)
{
    for (size_t i = 0; i < count; i++)
        members[i].key = coordinate(space, members[i].item, axis);
    sort_falling(members, count, members + count);

    /* Unscaled, the objective with the largest unit would decide every comparison. */
    double range = members[0].key - members[count - 1].key;
    if (range == 0 && count > 1)
        return;
    by_point[members[0].item].crowding = INFINITY;
    by_point[members[count - 1].item].crowding = INFINITY;
    for (size_t i = 1; i + 1 < count; i++)
        by_point[members[i].item].crowding += (members[i - 1].key - members[i + 1].key) / range;
}

/* Lists the places by rank, and within a rank as they are in order. */
static void list_by_rank(const struct pareto_place *by_point, const struct keyed *order,
                         size_t count, struct pareto_place *places)
{
    size_t *next = memory_alloc(count + 1, sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[by_point[i].rank + 1]++;
    for (size_t rank = 1; rank < count; rank++)
        next[rank] += next[rank - 1];
    for (size_t i = 0; i < count; i++)
        places[next[by_point[order[i].item].rank]++] = by_point[order[i].item];
    free(next);
}

void pareto_sort(const struct objective_values *points, size_t count, combination chosen,
                 struct pareto_place *places)
{
    struct space space = space_of(points, chosen);
    struct keyed *order = dominators_first(&space, count);
    struct pareto_place *by_point = memory_alloc(count, sizeof *by_point);
    struct fronts fronts = { .members = lists_create(count), .guards = lists_create(count) };

    unsigned rank = 0;
    for (size_t i = 0; i < count; i++) {
        size_t point = order[i].item;
        bool repeat = i > 0 && covers(&space, point, order[i - 1].item);
        if (!repeat)
            rank = join_front(&space, &fronts, point);
        by_point[point] = (struct pareto_place){ .index = point, .rank = rank };
    }

    for (rank = 0; rank < fronts.count; rank++) {
        size_t members = 0;
        for (size_t point = fronts.members.newest[rank]; point != NO_POINT;
             point = fronts.members.older[point])
            order[members++].item = point;
        for (unsigned axis = 0; axis < space.axis_count; axis++)
            add_crowding(&space, axis, order, members, by_point);
    }

    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){ by_point[i].crowding, i };
    sort_falling(order, count, order + count);
    list_by_rank(by_point, order, count, places);

    free(fronts.guards.newest);
    free(fronts.members.newest);
    free(by_point);
    free(order);
}
