#include "feedback/objectives.h"

#include <stdio.h>
#include <string.h>

#include "base/numbers.h"

_Static_assert(OBJECTIVE_COUNT <= OBJECTIVE_MAX, "every objective needs a place in the vector");

static double speed(const struct run_result *run)
{
    uint64_t work = run->counters[COUNTER_WORK];
    return 1.0 / (double)(work > 0 ? work : MAX(run->duration_ns, 1));
}

static double stack_bytes(const struct run_result *run)
{
    return (double)run->counters[COUNTER_STACK_BYTES];
}

static double cmp_bytes(const struct run_result *run)
{
    return (double)run->counters[COUNTER_CMP_BYTES];
}

const struct objective objective_table[OBJECTIVE_COUNT] = {
    [OBJECTIVE_SPEED] = { "speed", "1/work", .needs_counters = false, .value = speed },
    [OBJECTIVE_STACK] = { "stack", "bytes", .needs_counters = true, .value = stack_bytes },
    [OBJECTIVE_CMP] = { "cmp", "bytes", .needs_counters = true, .value = cmp_bytes },
};

struct objective_values objectives_of_run(const struct run_result *run)
{
    struct objective_values values = { 0 };
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++)
        values.value[i] = objective_table[i].value(run);
    return values;
}

combination objectives_available(bool has_counters)
{
    combination set = 0;
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++) {
        if (has_counters || !objective_table[i].needs_counters)
            set |= combination_of(i);
    }
    return set;
}

static struct combination_name join_names(combination set, const char *separator)
{
    struct combination_name name = { "none" };
    size_t length = 0;
    for (unsigned i = 0; i < OBJECTIVE_COUNT && length < sizeof name.text; i++) {
        if (combination_has(set, i))
            length += (size_t)snprintf(name.text + length, sizeof name.text - length, "%s%s",
                                       length > 0 ? separator : "", objective_table[i].name);
    }
    return name;
}

struct combination_name combination_name(combination set)
{
    return join_names(set, "+");
}

/* The empty set if there is no such objective. */
static combination objective_named(const char *name, size_t length)
{
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++) {
        const char *known = objective_table[i].name;
        if (strlen(known) == length && memcmp(known, name, length) == 0)
            return combination_of(i);
    }
    return 0;
}

bool objectives_parse(const char *list, combination *set, struct error *err)
{
    combination parsed = 0;
    const char *name = list;
    do {
        size_t length = strcspn(name, ",+");
        combination one = objective_named(name, length);
        if (!one) {
            struct combination_name all = join_names(ALL_OBJECTIVES, ",");
            error_set(err, "Unknown objective", "'%.*s' in '%s' is not an objective", (int)length,
                      name, list);
            return error_remedy(err, "one or more of %s", all.text);
        }
        parsed |= one;
        name += length;
    } while (*name++ != '\0');
    *set = parsed;
    return true;
}
