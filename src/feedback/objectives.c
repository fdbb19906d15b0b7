#include "feedback/objectives.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"

_Static_assert(OBJECTIVE_COUNT <= OBJECTIVE_MAX, "every objective needs a place in the vector");

#define SEPARATORS      ",+"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct objective objective_table[OBJECTIVE_COUNT] = {
    [OBJECTIVE_SPEED] = { "speed", "1/work", "min_work", COUNTER_WORK, 0 },
    [OBJECTIVE_STACK] = { "stack", "bytes", "max_stack_bytes", COUNTER_STACK_BYTES, 0 },
    [OBJECTIVE_CMP] = { "cmp", "bytes", "max_cmp_bytes", COUNTER_CMP_BYTES, CMP_RECORD_STEP },
    [OBJECTIVE_HEAP] = { "heap", "bytes", "max_heap_bytes", COUNTER_HEAP_BYTES, RECORD_STEP },
    [OBJECTIVE_WORK] = { "work", "steps", "max_work", COUNTER_WORK, RECORD_STEP },
    { "", "", "record_", COUNTER_FIRST_OWN, OWN_RECORD_STEP },
    { "", "", "record_", COUNTER_FIRST_OWN + 1, OWN_RECORD_STEP },
    { "", "", "record_", COUNTER_FIRST_OWN + 2, OWN_RECORD_STEP },
};

/* The other columns of rounds.csv and pareto.csv, where an objective's name heads its own. */
static const char *const taken_names[] = { "round",     "combination", "nic",   "run_time",
                                           "unix_time", "runs",        "finds", "edges",
                                           "queue",     "crashes",     "id",    "none" };

struct objective_values objectives_of_run(const struct run_result *run)
{
    struct objective_values values = { 0 };
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++)
        values.value[i] = (double)(int64_t)run->counters[objective_table[i].counter];
    uint64_t work = run->counters[COUNTER_WORK];
    values.value[OBJECTIVE_SPEED] = 1.0 / (double)(work > 0 ? work : MAX(run->duration_ns, 1));
    return values;
}

struct combination_name combination_name(combination set)
{
    struct combination_name name = { "none" };
    size_t length = 0;
    for (unsigned i = 0; i < OBJECTIVE_COUNT; i++) {
        if (combination_has(set, i))
            length += (size_t)snprintf(name.text + length, sizeof name.text - length, "%s%s",
                                       length > 0 ? "+" : "", objective_table[i].name);
    }
    return name;
}

/* Here a word is the text up to the next separator. */

static bool is_word(const char *word, const char *name)
{
    return *name && strcspn(word, SEPARATORS) == strlen(name) &&
           strncmp(word, name, strlen(name)) == 0;
}

static const char *next_word(const char *word)
{
    const char *end = word + strcspn(word, SEPARATORS);
    return *end ? end + 1 : NULL;
}

/* OBJECTIVE_COUNT if there is none. */
static unsigned row_named(const char *word)
{
    unsigned row = 0;
    while (row < OBJECTIVE_COUNT && !is_word(word, objective_table[row].name))
        row++;
    return row;
}

bool objectives_list_has(const char *list, unsigned objective)
{
    for (const char *word = list; word; word = next_word(word))
        if (row_named(word) == objective)
            return true;
    return false;
}

bool objectives_list_is_built_in(const char *list)
{
    for (const char *word = list; word; word = next_word(word))
        if (row_named(word) >= OBJECTIVE_FIRST_OWN)
            return false;
    return true;
}

static bool is_usable_name(const char name[OBJECTIVE_NAME_BYTES])
{
    if (!memchr(name, '\0', OBJECTIVE_NAME_BYTES) || name[strspn(name, WORD_CHARACTERS)])
        return false;
    for (size_t i = 0; i < COUNT_OF(taken_names); i++)
        if (strcmp(name, taken_names[i]) == 0)
            return false;
    return row_named(name) >= OBJECTIVE_FIRST_OWN;
}

static struct objective_names usable_names(const struct objective_names *declared)
{
    struct objective_names usable = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < DECLARED_OBJECTIVES_MAX && *declared->name[i]; i++) {
        if (is_usable_name(declared->name[i]))
            memcpy(usable.name[count++], declared->name[i], OBJECTIVE_NAME_BYTES);
        else
            log_warning("The program's objective '%.*s' is left out. Give it a name of up to %d "
                        "letters, digits and underscores that MobFuzz does not use itself.",
                        OBJECTIVE_NAME_BYTES, declared->name[i], OBJECTIVE_NAME_BYTES - 1);
    }
    return usable;
}

/* False if there is no room. */
static bool add_own(const char name[OBJECTIVE_NAME_BYTES], combination *set)
{
    for (unsigned row = OBJECTIVE_FIRST_OWN; row < OBJECTIVE_COUNT; row++) {
        if (!combination_has(*set, row)) {
            memcpy(objective_table[row].name, name, OBJECTIVE_NAME_BYTES);
            *set |= combination_of(row);
            return true;
        }
    }
    return false;
}

static bool refuse_word(const char *word, const char *list, const struct objective_names *own,
                        struct error *err)
{
    error_set(err, "Unknown objective", "'%.*s' in '%s' is not an objective",
              (int)strcspn(word, SEPARATORS), word, list);
    error_remedy(err, "one or more of speed,stack,cmp,heap,work");
    for (size_t i = 0; i < DECLARED_OBJECTIVES_MAX && *own->name[i]; i++) {
        size_t length = strlen(err->remedy);
        snprintf(err->remedy + length, sizeof err->remedy - length, ",%s", own->name[i]);
    }
    return false;
}

static bool add_word(const char *word, const char *list, const struct objective_names *own,
                     combination *set, struct error *err)
{
    if (row_named(word) < OBJECTIVE_COUNT) {
        *set |= combination_of(row_named(word));
        return true;
    }
    for (size_t i = 0; i < DECLARED_OBJECTIVES_MAX; i++) {
        if (!is_word(word, own->name[i]))
            continue;
        if (add_own(own->name[i], set))
            return true;
        error_set(err, "Too many objectives", "'%s' has more than %d of the program's own", list,
                  OWN_OBJECTIVES_MAX);
        return error_remedy(err, "give the others to another instance");
    }
    return refuse_word(word, list, own, err);
}

bool objectives_choose(const char *list, const struct objective_names *declared, combination *set,
                       struct error *err)
{
    for (unsigned row = OBJECTIVE_FIRST_OWN; row < OBJECTIVE_COUNT; row++)
        objective_table[row].name[0] = '\0';
    struct objective_names own = usable_names(declared);

    *set = list ? 0 : USUAL_OBJECTIVES;
    for (size_t i = 0; !list && i < DECLARED_OBJECTIVES_MAX && *own.name[i]; i++)
        if (!add_own(own.name[i], set))
            log_warning("The program's objective '%s' is left out, as there is room for %d. Choose "
                        "with --objectives.",
                        own.name[i], OWN_OBJECTIVES_MAX);
    for (const char *word = list; word; word = next_word(word))
        if (!add_word(word, list, &own, set, err))
            return false;
    return true;
}

struct objective_names objectives_own(void)
{
    struct objective_names names = { 0 };
    for (unsigned i = 0; i < OWN_OBJECTIVES_MAX; i++)
        memcpy(names.name[i], objective_table[OBJECTIVE_FIRST_OWN + i].name, OBJECTIVE_NAME_BYTES);
    return names;
}
