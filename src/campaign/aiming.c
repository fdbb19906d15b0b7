#include "campaign/aiming.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "corpus/layout.h"
#include "feedback/objectives.h"
#include "graph/load.h"
#include "report/words.h"

#define OBJECTIVE "aim"

bool aiming_find(struct aims *aims, const struct settings *settings,
                 const struct executor *executor, struct error *err)
{
    struct graph graph;
    *aims = (struct aims){ 0 };
    return !settings->aims.is_given ||
           (graph_load(&graph, executor, err) && aims_init(aims, graph, &settings->aims, err));
}

bool aiming_choose_objective(const struct aims *aims, const struct settings *settings,
                             combination *chosen, struct error *err)
{
    unsigned row = objective_named(OBJECTIVE);
    bool is_programs_own = row >= objective_first_own();
    if (!settings->aims.is_given) {
        if (is_programs_own || !combination_has(*chosen, row))
            return true;
        error_set(err, "Conflicting options",
                  "the objective '" OBJECTIVE "' has nothing to aim at");
        return error_remedy(err, "add --aim, or leave it out of --objectives");
    }
    if (is_programs_own) {
        error_set(err, "Conflicting options", "the program has an objective '" OBJECTIVE "' too");
        return error_remedy(err, "give it another name, or leave it out with --objectives");
    }
    for (size_t i = 0; i < aims->found.passed_over.count; i++)
        log_warning("Not aiming at %s: the program has no code for its changes. Is that very file "
                    "linked in, instrumented and built with -g?",
                    aims->found.passed_over.names[i]);
    if (aims->found.count == 0) {
        log_warning("There is nothing to aim at: the diff changes no line that has code in the "
                    "program. It is fuzzed as a whole.");
        return true;
    }
    log_step("Aiming at %s.",
             aims->found.count == 1
                 ? aims->found.items[0].name
                 : words_amount(aims->found.count, "", "lines and functions").text);
    if (!settings->strategy.has[FEATURE_PRIORITY])
        log_warning("The visits will not stay with the aims, as the policy lacks `priority`.");
    *chosen |= combination_of(row);
    return true;
}

bool aiming_save(const struct aims *aims, const struct output *output, struct error *err)
{
    struct text_stream list;
    text_stream_begin(&list);
    for (size_t i = 0; i < aims->found.count; i++) {
        const struct aim *aim = &aims->found.items[i];
        fputs(aim_is_among(aim, &aims->reached)  ? AIM_REACHED_PREFIX
              : aim_is_among(aim, &aims->unsure) ? AIM_UNSURE_PREFIX
                                                 : AIM_MISSED_PREFIX,
              list.out);
        log_write_printable(list.out, aim->name, strlen(aim->name));
        fputc('\n', list.out);
    }
    char *text = text_stream_end(&list);
    char *path = output_path(output, AIMS_FILE);
    bool ok = list.size > 0 ? output_write(output, AIMS_FILE, text, list.size, err)
                            : !path_exists(path) || file_remove(path, err);
    free(path);
    free(text);
    return ok;
}
