#include "tools/blockers/influence.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "report/words.h"
#include "tools/blockers/experiment.h"
#include "tools/blockers/origins.h"
#include "tools/blockers/wording.h"

/* Each may cost an experiment. */
#define SETTERS_FOLLOWED 16u
#define FOLLOWING_DEPTH  3u

struct inquiry {
    struct blockers *blockers;
    struct error *err;
    bool ok;
    unsigned depth;
};

static void examine(struct inquiry *inquiry, struct blocker *blocker);

/* Takes the texts, and returns true. */
static bool conclude(struct blocker *blocker, enum influence influence, char *reason, char *advice)
{
    blocker->influence = influence;
    blocker->reason = reason;
    blocker->advice = advice;
    return true;
}

static char *word_deciding_bytes(const struct blocker *blocker)
{
    if (blocker->stretch_count == 0)
        return text_copy("The values differ from one input to another.");
    struct text_buffer text = { 0 };
    text_append(&text, "The values follow these bytes of that input:");
    for (size_t i = 0; i < MIN(blocker->stretch_count, NAMED_STRETCHES); i++) {
        const struct stretch *stretch = &blocker->deciding_bytes[i];
        text_append(&text, "%s %zu", i ? "," : "", stretch->first);
        if (stretch->last > stretch->first)
            text_append(&text, "-%zu", stretch->last);
    }
    text_append(&text, blocker->stretch_count > NAMED_STRETCHES ? " and more." : ".");
    return text.text;
}

static bool judge_by_experiment(struct inquiry *inquiry, struct blocker *blocker)
{
    bool is_steady = true;
    if (blocker->values.runs > 0 && inquiry->ok)
        inquiry->ok = experiment_on(inquiry->blockers, blocker, &is_steady, inquiry->err);
    if (!is_steady)
        return conclude(blocker, INFLUENCE_UNKNOWN,
                        text_copy("The values differ between two runs of one input."),
                        text_copy("Keep time and chance out of the fuzzed build."));
    return blocker->values.differ &&
           conclude(blocker, INFLUENCE_DIRECT, word_deciding_bytes(blocker),
                    text_copy("Add a seed that passes this test, or a dictionary (-x). Leave a "
                              "checksum out of the fuzzed build."));
}

static bool judge_by_source(const struct inquiry *inquiry, struct blocker *blocker)
{
    char *need = origins_outside_need(inquiry->blockers, blocker->way);
    if (need)
        conclude(blocker, INFLUENCE_NONE, text_format("It needs %s.", need),
                 text_format("Fuzz with %s.", need));
    free(need);
    return blocker->reason != NULL;
}

static char *word_step(struct blockers *blockers, const struct way *way)
{
    char *place = word_place(blockers, way->place);
    char *need = word_need(&blockers->graph, way);
    char *step = text_format("%s at %s", need, place);
    free(place);
    free(need);
    return step;
}

static bool judge_by_given_option(const struct inquiry *inquiry, struct blocker *blocker)
{
    const struct way *option = origins_closing_option(inquiry->blockers, blocker->way);
    if (!option)
        return false;
    char *outside = origins_outside_need(inquiry->blockers, option);
    char *step = outside ? outside : word_step(inquiry->blockers, option);
    conclude(
        blocker, INFLUENCE_NONE, text_format("Every run sets the value, because of %s.", step),
        text_format("Fuzz without %s.", outside ? outside : "the option that this stands for"));
    free(step);
    return true;
}

/* A setter that never ran, and why. */
struct lead {
    const struct setter *setter; /* NULL if there is none */
    struct guards guards;
};

/* A branch just before the setter has the option's name, where the blocker may only have found
 * that there are no options. */
static bool follow_lead(const struct inquiry *inquiry, struct blocker *blocker, struct lead lead,
                        enum influence influence, const char *doubt)
{
    struct blockers *blockers = inquiry->blockers;
    const struct blocker *guard = lead.guards.blocker;
    const struct way *way = influence == INFLUENCE_INDIRECT ? guard->way : lead.guards.telling;
    char *setter_place = word_place(blockers, lead.setter->place);
    char *guard_place = word_place(blockers, way->place);
    char *outside = origins_outside_need(blockers, way);
    char *step = outside ? outside : word_step(blockers, way);
    char *advice = outside ? text_format("Fuzz with %s.", outside)
                   : influence == INFLUENCE_INDIRECT
                       ? text_format("Add a seed that gets past %s.", guard_place)
                       : text_format("Choose options or a harness that get past %s.", guard_place);
    conclude(blocker, influence,
             text_format("%s set at %s, which never ran and needs %s.", doubt, setter_place, step),
             advice);
    free(setter_place);
    free(guard_place);
    free(step);
    return true;
}

struct verdicts {
    struct lead beyond_input;
    struct lead within_input;
    const struct setter *varying; /* has run, perhaps as the input chose */
    size_t followed;
};

static void weigh_setter(struct inquiry *inquiry, const struct setter *setter,
                         struct verdicts *verdicts)
{
    struct blockers *blockers = inquiry->blockers;
    if (blockers->reached.has[setter->block]) {
        if (!setter->is_constant || blockers->visits[setter->block].count < blockers->entries.count)
            verdicts->varying = setter;
        return;
    }
    if (inquiry->depth >= FOLLOWING_DEPTH || verdicts->followed++ >= SETTERS_FOLLOWED)
        return;
    struct lead lead = { setter, origins_guards_of(blockers, setter->block) };
    if (!lead.guards.blocker)
        return;
    inquiry->depth++;
    examine(inquiry, lead.guards.blocker);
    inquiry->depth--;
    enum influence influence = lead.guards.blocker->influence;
    const struct lead *known = &verdicts->beyond_input;
    if (influence == INFLUENCE_NONE &&
        (!known->setter || lead.guards.names_something > known->guards.names_something))
        verdicts->beyond_input = lead;
    if (influence >= INFLUENCE_INDIRECT && !verdicts->within_input.setter)
        verdicts->within_input = lead;
}

static bool judge_by_setters(struct inquiry *inquiry, struct blocker *blocker,
                             const struct setters *setters)
{
    struct verdicts verdicts = { 0 };
    for (size_t i = 0; i < setters->count; i++)
        weigh_setter(inquiry, &setters->items[i], &verdicts);

    /* An option is the easier way, even where some input would do as well. */
    bool is_sure = !verdicts.varying && !verdicts.within_input.setter;
    if (verdicts.beyond_input.setter)
        return follow_lead(inquiry, blocker, verdicts.beyond_input,
                           is_sure ? INFLUENCE_NONE : INFLUENCE_UNKNOWN,
                           is_sure ? "The value is" : "Among other places, the value is");
    if (verdicts.within_input.setter)
        return follow_lead(inquiry, blocker, verdicts.within_input, INFLUENCE_INDIRECT,
                           "The value is");
    if (verdicts.varying) {
        char *place = word_place(inquiry->blockers, verdicts.varying->place);
        bool is_logged = blocker->values.runs > 0;
        conclude(blocker, is_logged ? INFLUENCE_NONE : INFLUENCE_UNKNOWN,
                 text_format("The value %sis set at %s.",
                             is_logged ? "was the same in every run, and " : "", place),
                 text_format("See what %s depends on.", place));
        free(place);
        return true;
    }
    return blocker->way->sources & (uint32_t)SOURCE_PARAMETERS && verdicts.followed == 0 &&
           inquiry->depth < FOLLOWING_DEPTH &&
           conclude(blocker, INFLUENCE_NONE,
                    text_copy("It tests a parameter, for which every call passes a constant."),
                    text_copy("Write a harness that passes other values."));
}

static bool judge_by_graph(struct inquiry *inquiry, struct blocker *blocker)
{
    struct setters setters = { 0 };
    bool has_verdict = origins_list_setters(inquiry->blockers, blocker->way, &setters) &&
                       judge_by_setters(inquiry, blocker, &setters);
    free(setters.items);
    return has_verdict;
}

static void examine(struct inquiry *inquiry, struct blocker *blocker)
{
    if (blocker->influence != INFLUENCE_UNEXAMINED)
        return;
    blocker->influence = INFLUENCE_UNKNOWN; /* for a setter that leads back here */
    if (judge_by_experiment(inquiry, blocker) || judge_by_source(inquiry, blocker) ||
        judge_by_given_option(inquiry, blocker) || judge_by_graph(inquiry, blocker))
        return;
    if (blocker->values.runs > 0)
        conclude(blocker, INFLUENCE_NONE,
                 text_format("The values were the same in all %s runs that got there, of entries "
                             "and of their mutants.",
                             words_count(blocker->values.runs).text),
                 text_copy("Change the options, the environment or the harness."));
    else
        conclude(
            blocker, INFLUENCE_UNKNOWN,
            text_copy("The value could not be traced to the input or to an option."),
            text_copy("Stop there in a debugger with that input, to see where it comes from."));
}

bool influence_examine(struct blockers *blockers, struct blocker *blocker, struct error *err)
{
    struct inquiry inquiry = { blockers, err, true, 0 };
    examine(&inquiry, blocker);
    return inquiry.ok;
}
