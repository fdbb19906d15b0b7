/* What a resume, a peer or a tool reads in an output folder: statistics, tables, the journal, and
 * the state file with its checksum made right. */
#include "campaign/format1.h"
#include "campaign/totals.h"
#include "corpus/earlier_run.h"
#include "corpus/journal.h"
#include "corpus/progress.h"
#include "corpus/stats_reader.h"
#include "corpus/table.h"
#include "feedback/objectives.h"
#include "search/strategy.h"
#include "test/fuzz/harness.h"

static void read_as_text(const uint8_t *data, size_t size)
{
    put_file("fuzzer_stats", data, size);
    earlier_run_read(".");
    char *text = as_text(data, size);
    free(stats_text(text, "paths_total"));
    free(text);

    struct table table;
    struct error err;
    require(table_read("fuzzer_stats", &table, &err));
    for (size_t row = 0; row < table.rows; row++) {
        table_cell(&table, row, table_column(&table, "speed"));
        free(table_word(&table, row, table_column(&table, "combination")));
    }
    table_free(&table);

    struct journal_reader reader = { 0 };
    struct name_list names = { 0 };
    journal_read(&reader, "fuzzer_stats", &names);
    reader.offset = 0;
    journal_read(&reader, "fuzzer_stats", &names);
    name_list_free(&names);
}

/* The input is laid over a sound bandit, since a whole one is too large to be found by chance. */
static void restore_bandit(const uint8_t *data, size_t size)
{
    struct mpmab_config config = strategy_preset(size % POLICY_COUNT).bandit;
    struct mpmab bandit;
    struct rng rng = rng_from_seed(1);
    config.objectives = USUAL_OBJECTIVES;
    config.speed = combination_of(OBJECTIVE_SPEED);
    mpmab_init(&bandit, &config);
    struct mpmab saved = bandit;
    size_t start = offsetof(struct mpmab, current);
    memcpy((char *)&saved + start, data, size < sizeof saved - start ? size : sizeof saved - start);
    mpmab_restore(&bandit, &saved);

    combination played = mpmab_begin_round(&bandit, 0, &rng);
    require(played != 0 && (played & ~USUAL_OBJECTIVES) == 0);
    mpmab_count_run(&bandit, &(struct objective_values){ { 1, 2, 3 } });
    require(mpmab_energy(&bandit, &(struct mpmab_visit){ .values = { { 1, 2, 3 } } }, 1) > 0);
    mpmab_end_round(&bandit, mpmab_round_deadline_ns(&bandit));
}

static void read_as_state(const uint8_t *data, size_t size)
{
    struct output output = { .path = ".", .resumed_folder = ".", .temporary = "partial" };
    struct state state = { .bytes = memory_copy(data, size), .size = size };
    struct error err;
    require(state_save(&state, &output, &err));
    state_free(&state);
    state_load(&state, &output);
    require(state.size == size);

    struct queue queue;
    queue_init(&queue, &output);
    progress_restore(&queue, &state, 1);
    struct counters counters = { 0 };
    struct totals totals = totals_start();
    format1_convert(&state, &counters);
    text_append(&counters.lines, "%.*s", (int)size, (const char *)data);
    counters.is_loading = true;
    totals_exchange(&totals, &counters);
    free(counters.lines.text);
    queue_free(&queue);
    state_free(&state);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_text(data, size);
    read_as_state(data, size);
    restore_bandit(data, size);
    return 0;
}
