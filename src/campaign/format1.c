#include "campaign/format1.h"

#include "campaign/totals.h"
#include "feedback/objectives.h"
#include "search/strategy.h"

/* Nothing in this file may change, whatever becomes of the structures that it was an image of. Its
 * stages and operators are the first of today's, in the same order. */
enum { STAGES = 10, OPERATORS = 31, BUILT_IN = 5, OBJECTIVES = 8, SETS = 256, POSITIONS = 16 };

struct old_bandit {
    uint32_t policy, objectives;
    uint64_t unused[5], pioneer_seed, current, rounds, visits, clamped_visits, tally[18];
    double histories[1 + OBJECTIVES][5];
    struct {
        double sum, weight;
        uint64_t rounds;
    } arms[SETS];
};

static struct combination_name name_of(uint32_t set)
{
    return combination_name(set % (1u << BUILT_IN) | set >> BUILT_IN << objective_first_own());
}

static void convert_totals(const struct state *state, struct counters *counters)
{
    uint64_t old[10 + 4 * STAGES] = { 0 };
    uint64_t yields[2][OPERATORS] = { 0 };
    uint64_t cycles = 0;
    state_get(state, "totals.1", old, sizeof old);
    state_get(state, "yields.2", yields, sizeof yields);
    state_get(state, "cycles.1", &cycles, sizeof cycles);

    static const char *const names[] = {
        "runs",          "crashes",   "timeouts",   "slowest_ns", "runs_at_last_crash",
        "front_entries", "last_find", "last_crash", "last_hang",  "run_time_ms"
    };
    static const char *const columns[] = { "starts", "runs", "finds", "ns" };
    const struct totals today = totals_start();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        COUNTER(counters, old[i], "%s", names[i]);
    for (size_t i = 0; i < COUNT_OF(columns) * STAGES; i++)
        COUNTER(counters, old[10 + i], "stage.%s.%s", today.stages[i / 4].name, columns[i % 4]);
    for (size_t i = 0; i < OPERATORS; i++) {
        COUNTER(counters, yields[0][i], "operator.%s.runs", mutations[i].name);
        COUNTER(counters, yields[1][i], "operator.%s.finds", mutations[i].name);
    }
    COUNTER(counters, cycles, "cycles");
}

static void convert_bandit(const struct state *state, struct counters *counters)
{
    static const char *const parts[] = { "last", "plain.sum", "plain.weight", "recent.sum",
                                         "recent.weight" };
    struct old_bandit old;
    if (!state_get(state, "bandit.1", &old, sizeof old) || old.policy > POLICY_OFF)
        return;
    counters_integer(counters, 1, "bandit.of.%s.%s", arm_rule_names[old.policy],
                     name_of(old.objectives % SETS).text);
    COUNTER(counters, old.pioneer_seed, "bandit.pioneer_seed");
    COUNTER(counters, old.rounds, "bandit.rounds");
    COUNTER(counters, old.visits, "bandit.visits");
    COUNTER(counters, old.clamped_visits, "bandit.clamped_visits");
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        COUNTER(counters, old.histories[0][part], "bandit.runs.%s", parts[part]);
        for (unsigned i = 0; i < OBJECTIVES; i++)
            COUNTER(counters, old.histories[1 + i][part], "bandit.%s.%s", name_of(1u << i).text,
                    parts[part]);
    }
    for (uint32_t set = 1; set < SETS; set++) {
        COUNTER(counters, old.arms[set].sum, "arm.%s.sum", name_of(set).text);
        COUNTER(counters, old.arms[set].weight, "arm.%s.weight", name_of(set).text);
        COUNTER(counters, old.arms[set].rounds, "arm.%s.rounds", name_of(set).text);
    }
}

static void convert_nic(const struct state *state, struct counters *counters)
{
    uint32_t old[SETS][OPERATORS + POSITIONS] = { 0 };
    state_get(state, "nic.2", old, sizeof old);
    for (uint32_t set = 1; set < SETS; set++) {
        struct combination_name name = name_of(set);
        for (size_t i = 0; i < OPERATORS; i++)
            COUNTER(counters, old[set][i], "nic.%s.%s", name.text, mutations[i].name);
        for (size_t i = 0; i < POSITIONS; i++)
            COUNTER(counters, old[set][OPERATORS + i], "nic.%s.%zu", name.text, i);
    }
}

void format1_convert(const struct state *state, struct counters *counters)
{
    struct {
        uint64_t owner;
        double values[OBJECTIVES];
    } records = { 0 };
    state_get(state, "records.1", &records, sizeof records);
    COUNTER(counters, records.owner, "records_owner");
    for (unsigned i = 0; i < OBJECTIVES; i++)
        COUNTER(counters, records.values[i], "record.%s", name_of(1u << i).text);
    convert_totals(state, counters);
    convert_bandit(state, counters);
    convert_nic(state, counters);
}
