#include "tools/blockers/blockers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config.h"
#include "corpus/stats_reader.h"
#include "graph/load.h"
#include "protocol/seen.h"
#include "tools/blockers/held_up.h"
#include "tools/blockers/influence.h"
#include "tools/blockers/ranking.h"

#define SITE_CHAINS (1u << 16)

/* ---- What is reached ---- */

static void list_inputs(const struct setup *setup, const char *subfolder, struct input_list *inputs)
{
    for (size_t i = 0; i < setup->instances.count; i++) {
        struct error ignored;
        char *folder = path_join(setup->instances.names[i], subfolder);
        folder_find_inputs(folder, INPUT_MAX_BYTES, NULL, inputs, &ignored);
        free(folder);
    }
}

static bool note_edges(void *is_hit, size_t index, const struct run_result *result,
                       struct error *err)
{
    (void)index, (void)err;
    for (uint32_t i = 0; i < result->edges.count; i++)
        ((bool *)is_hit)[cell_index(result->edges.cells[i])] = true;
    return true;
}

/* A way that always ends in a crash or a hang has been taken all the same. */
static bool run_findings(struct replay *replay, const struct setup *setup, const char *subfolder,
                         uint32_t timeout_ms, bool *is_hit, struct error *err)
{
    struct input_list inputs = { 0 };
    list_inputs(setup, subfolder, &inputs);
    uint32_t usual_ms = replay->timeout_ms;
    replay->timeout_ms = timeout_ms;
    bool ok = replay_files(replay, &inputs, note_edges, is_hit, err);
    replay->timeout_ms = usual_ms;
    input_list_free(&inputs);
    return ok;
}

static bool note_crash(void *context, size_t index, const struct run_result *result,
                       struct error *err)
{
    (void)index, (void)err;
    struct blockers *blockers = context;
    node_set_clear(&blockers->scratch);
    graph_add_reached(&blockers->graph, result->edges, &blockers->scratch);
    if (result->outcome == OUTCOME_CRASH)
        graph_add_unsure(&blockers->graph, &blockers->scratch, &blockers->unsure);
    return true;
}

static bool find_unsure(struct blockers *blockers, const struct setup *setup, struct error *err)
{
    struct input_list crashes = { 0 };
    list_inputs(setup, "crashes", &crashes);
    blockers->unsure = node_set_create(&blockers->graph);
    bool ok = replay_files(&blockers->replay, &crashes, note_crash, blockers, err);
    input_list_free(&crashes);
    return ok;
}

/* The graph comes last, since any input may be the first to load a library. */
static bool find_reached(struct blockers *blockers, const struct setup *setup, uint32_t hang_ms,
                         struct error *err)
{
    struct replay *replay = &blockers->replay;
    bool *is_hit = memory_alloc(MAP_MAX_EDGES, sizeof *is_hit);
    bool ok = replay_files(replay, &blockers->entries, note_edges, is_hit, err) &&
              run_findings(replay, setup, "crashes", replay->timeout_ms, is_hit, err) &&
              run_findings(replay, setup, "hangs", hang_ms, is_hit, err) &&
              graph_load(&blockers->graph, replay->executor, err);
    blockers->reached = node_set_create(&blockers->graph);
    blockers->scratch = node_set_create(&blockers->graph);
    for (uint32_t edge = 0; edge < blockers->graph.edge_limit; edge++)
        if (is_hit[edge])
            graph_add_reached(&blockers->graph, (struct trace){ &(uint32_t){ edge << 8 }, 1 },
                              &blockers->reached);
    free(is_hit);
    return ok && find_unsure(blockers, setup, err);
}

/* ---- Which ways are blocked ---- */

static void list_blockers(struct blockers *blockers)
{
    const struct graph *graph = &blockers->graph;
    const bool *is_reached = blockers->reached.has;
    blockers->visits = memory_alloc(graph->node_count, sizeof *blockers->visits);
    blockers->items = memory_alloc(graph->way_count, sizeof *blockers->items);
    for (size_t number = 0; number < graph->way_count; number++) {
        const struct way *way = &graph->ways[number];
        struct visits *end = &blockers->visits[way->to];
        if (end->way)
            continue;
        end->way = way;
        if (is_reached[way->from] && !is_reached[way->to] &&
            graph_is_left(graph, &blockers->reached, way->from)) {
            end->blocker = &blockers->items[blockers->count++];
            end->blocker->way = way;
        }
    }
}

/* ---- What the entries do there ---- */

struct survey {
    struct blockers *blockers;
    struct blocker *of_site[SITE_CHAINS];
};

static void note_visits(struct blockers *blockers, size_t index)
{
    const struct listed_file *files = blockers->entries.files;
    for (size_t i = 0; i < blockers->scratch.count; i++) {
        struct visits *visits = &blockers->visits[blockers->scratch.members[i]];
        if (visits->count++ == 0 || files[index].size < files[visits->example].size)
            visits->example = (uint32_t)index;
    }
}

static bool note_entry(void *context, size_t index, const struct run_result *result,
                       struct error *err)
{
    (void)err;
    struct survey *survey = context;
    struct blockers *blockers = survey->blockers;
    node_set_clear(&blockers->scratch);
    graph_add_reached(&blockers->graph, result->edges, &blockers->scratch);
    note_visits(blockers, index);

    for (uint32_t i = 0; i < result->comparisons.count; i++) {
        const struct operand_pair *pair = &result->comparisons.items[i];
        if (i > 0 && values_repeat(pair - 1, pair))
            continue;
        for (struct blocker *blocker = survey->of_site[(pair->site + 1) % SITE_CHAINS]; blocker;
             blocker = blocker->next_of_site)
            if (blockers->scratch.has[blocker->way->from])
                values_add(&blocker->values, blocker->way, pair);
    }
    for (size_t i = 0; i < blockers->count; i++)
        values_end_run(&blockers->items[i].values);
    return true;
}

static bool survey_entries(struct blockers *blockers, struct error *err)
{
    struct survey *survey = memory_alloc(1, sizeof *survey);
    survey->blockers = blockers;
    for (struct blocker *each = blockers->items; each < blockers->items + blockers->count; each++) {
        if (each->way->site == NO_SITE)
            continue;
        each->next_of_site = survey->of_site[each->way->site % SITE_CHAINS];
        survey->of_site[each->way->site % SITE_CHAINS] = each;
    }
    blockers->replay.run_flags = RUN_WANT_OPERANDS;
    bool ok = replay_files(&blockers->replay, &blockers->entries, note_entry, survey, err);
    free(survey);
    return ok;
}

/* ---- The whole ---- */

static char *shared_folder(const struct source_files *sources)
{
    const char *first = NULL;
    size_t length = 0;
    for (size_t i = 0; i < sources->count; i++) {
        const char *path = sources->files[i].path;
        if (*path != '/' || starts_with(path, "/usr/include/") || starts_with(path, "/usr/lib/"))
            continue;
        if (!first)
            length = strlen(first = path);
        while (length > 0 && (strncmp(first, path, length) != 0 || first[length - 1] != '/'))
            length--;
    }
    return text_format("%.*s", length > 1 ? (int)length : 0, first ? first : "");
}

static uint32_t campaign_timeout_ms(const struct setup *setup)
{
    char *stats = stats_read_or_empty(setup->instances.names[0]);
    uint64_t timeout_ms = stats_number(stats, "exec_timeout");
    free(stats);
    return timeout_ms ? (uint32_t)MIN(timeout_ms, TIMEOUT_OPTION_MAX_MS) : HANG_TIMEOUT_MS;
}

static bool start(struct blockers *blockers, const struct setup *setup, uint32_t timeout_ms,
                  struct error *err)
{
    list_inputs(setup, "queue", &blockers->entries);
    if (blockers->entries.count == 0) {
        error_set(err, "No usable test cases", "%s has an empty queue", setup->instances.names[0]);
        return error_remedy(err, "name the output folder of a campaign that has run");
    }
    log_step("Running %zu entries to find the blockers", blockers->entries.count);
    bool ok = replay_start(&blockers->replay, &setup->target, timeout_ms, false, err);
    struct stat program;
    if (ok && stat(executor_status(blockers->replay.executor)->program_path, &program) == 0)
        blockers->built_at = program.st_mtime;
    blockers->replay.trusts_crashes = true;
    blockers->replay.repeats_deaths = false;
    return ok;
}

bool blockers_find(struct blockers *blockers, const struct setup *setup, uint32_t timeout_ms,
                   size_t wanted, struct error *err)
{
    *blockers = (struct blockers){ .input_is_arguments = setup->target.input_kind == INPUT_ARGV };
    if (!setup_knows_program(setup, err))
        return false;
    uint32_t hang_ms = timeout_ms ? timeout_ms : campaign_timeout_ms(setup);
    bool ok =
        start(blockers, setup, timeout_ms ? timeout_ms : MAX(hang_ms, HANG_TIMEOUT_MS), err) &&
        find_reached(blockers, setup, hang_ms, err);
    if (ok) {
        blockers->sources = source_files_of(&blockers->graph);
        blockers->root = shared_folder(&blockers->sources);
        list_blockers(blockers);
        ok = survey_entries(blockers, err);
        find_held_up_blocks(blockers);
        ok = ok && rank_blockers(blockers, wanted, err);
    }
    for (size_t i = 0; ok && i < blockers->ranked_count; i++) {
        progress_show(&blockers->replay.progress, "Explained %zu of %zu blockers", i,
                      blockers->ranked_count);
        ok = influence_examine(blockers, blockers->ranked[i], err);
    }
    replay_stop(&blockers->replay);
    return ok;
}

void blockers_free(struct blockers *blockers)
{
    for (size_t i = 0; i < blockers->count; i++) {
        free(blockers->items[i].reason);
        free(blockers->items[i].advice);
    }
    free(blockers->items);
    free(blockers->ranked);
    free(blockers->visits);
    free(blockers->root);
    node_set_free(&blockers->reached);
    node_set_free(&blockers->unsure);
    node_set_free(&blockers->scratch);
    source_files_free(&blockers->sources);
    graph_free(&blockers->graph);
    input_list_free(&blockers->entries);
}
