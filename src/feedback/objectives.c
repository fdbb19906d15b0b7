#include "feedback/objectives.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"

#define SEPARATORS      ",+"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

extern const struct objective stack_objective, cmp_objective, headroom_objective, aim_objective;

/* Add new rows at the end: rounds.csv and the state file of format 1 have these in this order. */
static const struct objective *const built_in[] = {
    &(const struct objective){ "speed", "1/work", "min_work", COUNTER_WORK, .is_inverse = true },
    &stack_objective,
    &cmp_objective,
    &(const struct objective){ "heap", "bytes", "max_heap_bytes", COUNTER_HEAP_BYTES,
                               .record_step = RECORD_STEP, .records_are_slow = true },
    &(const struct objective){ "work", "steps", "max_work", COUNTER_WORK,
                               .record_step = RECORD_STEP, .records_are_slow = true },
    &headroom_objective,
    &aim_objective,
};

/* Programs were free to use the names of the rows from here on, so theirs come first. */
#define FIRST_UNRESERVED 5u

_Static_assert(COUNT_OF(built_in) + OWN_OBJECTIVES_MAX <= OBJECTIVE_MAX, "raise OBJECTIVE_MAX");

static struct objective own_rows[OWN_OBJECTIVES_MAX];
static unsigned own_count;

/* The other columns of rounds.csv and pareto.csv, where an objective's name heads its own. */
static const char *const taken_names[] = { "round",     "combination", "nic",   "run_time",
                                           "unix_time", "runs",        "finds", "edges",
                                           "queue",     "crashes",     "id",    "none" };

unsigned objective_first_own(void)
{
    return COUNT_OF(built_in);
}

unsigned objective_count(void)
{
    return objective_first_own() + own_count;
}

const struct objective *objective_at(unsigned row)
{
    return row < COUNT_OF(built_in) ? built_in[row] : &own_rows[row - COUNT_OF(built_in)];
}

struct objective_values objectives_of_run(const struct run_result *run)
{
    struct objective_values values = { 0 };
    for (unsigned i = 0; i < objective_count(); i++) {
        const struct objective *row = objective_at(i);
        uint64_t counter = row->measure ? row->measure(run) : run->counters[row->counter];
        values.value[i] = row->is_inverse
                              ? 1.0 / (double)(counter > 0 ? counter : MAX(run->duration_ns, 1))
                              : (double)(int64_t)counter;
    }
    return values;
}

bool objectives_explain_slowness(const struct run_result *run)
{
    for (unsigned i = 0; i < objective_count(); i++)
        if (objective_at(i)->slow_from &&
            run->counters[objective_at(i)->counter] >= objective_at(i)->slow_from)
            return true;
    return false;
}

combination objectives_on_request(void)
{
    combination set = 0;
    for (unsigned i = 0; i < objective_count(); i++)
        set |= objective_at(i)->on_request ? combination_of(i) : 0;
    return set;
}

struct combination_name combination_name(combination set)
{
    struct combination_name name = { "none" };
    size_t length = 0;
    for (unsigned i = 0; i < objective_count(); i++) {
        if (combination_has(set, i))
            length += (size_t)snprintf(name.text + length, sizeof name.text - length, "%s%s",
                                       length > 0 ? "+" : "", objective_at(i)->name);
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

unsigned objective_named(const char *name)
{
    for (unsigned row = objective_count(); row-- > 0;)
        if (is_word(name, objective_at(row)->name))
            return row;
    return objective_count();
}

bool objectives_list_has(const char *list, const char *name)
{
    for (const char *word = list; word; word = next_word(word))
        if (is_word(word, name))
            return true;
    return false;
}

bool objectives_list_is_built_in(const char *list)
{
    for (const char *word = list; word; word = next_word(word))
        if (objective_named(word) >= objective_first_own())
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
    return objective_named(name) >= FIRST_UNRESERVED;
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
    if (own_count == OWN_OBJECTIVES_MAX)
        return false;
    *set |= combination_of(objective_count());
    own_rows[own_count] = (struct objective){ "",
                                              "",
                                              "record_",
                                              COUNTER_FIRST_OWN + own_count,
                                              .record_step = OWN_RECORD_STEP,
                                              .records_are_slow = true };
    memcpy(own_rows[own_count++].name, name, OBJECTIVE_NAME_BYTES);
    return true;
}

static void add_to_remedy(struct error *err, const char *separator, const char *name)
{
    size_t length = strlen(err->remedy);
    snprintf(err->remedy + length, sizeof err->remedy - length, "%s%s", separator, name);
}

static bool refuse_word(const char *word, const char *list, const struct objective_names *own,
                        struct error *err)
{
    error_set(err, "Unknown objective", "'%.*s' in '%s' is not an objective",
              (int)strcspn(word, SEPARATORS), word, list);
    error_remedy(err, "one or more of");
    for (unsigned i = 0; i < objective_first_own(); i++)
        add_to_remedy(err, i == 0 ? " " : ",", objective_at(i)->name);
    for (size_t i = 0; i < DECLARED_OBJECTIVES_MAX && *own->name[i]; i++)
        add_to_remedy(err, ",", own->name[i]);
    return false;
}

static bool add_word(const char *word, const char *list, const struct objective_names *own,
                     combination *set, struct error *err)
{
    unsigned row = objective_named(word);
    bool is_chosen = row >= objective_first_own() && row < objective_count();
    for (size_t i = 0; i < DECLARED_OBJECTIVES_MAX && !is_chosen; i++) {
        if (!is_word(word, own->name[i]))
            continue;
        if (add_own(own->name[i], set))
            return true;
        error_set(err, "Too many objectives", "'%s' has more than %d of the program's own", list,
                  OWN_OBJECTIVES_MAX);
        return error_remedy(err, "give the others to another instance");
    }
    if (row == objective_count())
        return refuse_word(word, list, own, err);
    *set |= combination_of(row);
    return true;
}

bool objectives_choose(const char *list, const struct objective_names *declared, combination *set,
                       struct error *err)
{
    own_count = 0;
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
    for (unsigned i = 0; i < own_count; i++)
        memcpy(names.name[i], own_rows[i].name, OBJECTIVE_NAME_BYTES);
    return names;
}
