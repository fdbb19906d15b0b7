#include "target/target.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "target/environment.h"

/* AFL's convention for MemorySanitizer, which users' own options may still ask for. */
#define SANITIZER_EXIT_CODE 86

/* A shorter operand may begin like the input file's name by chance. */
#define PATH_OPERAND_MIN_BYTES 5

static char *replace_placeholder(const char *argument, const char *path)
{
    const char *placeholder = path ? strstr(argument, "@@") : NULL;
    if (!placeholder)
        return text_copy(argument);
    return text_format("%.*s%s%s", (int)(placeholder - argument), argument, path, placeholder + 2);
}

static void build_arguments(struct target *target)
{
    struct words *arguments = &target->arguments;
    char *const *given = target->config.argv;
    words_free(arguments);
    if (target->program.qemu_path) {
        words_add(arguments, text_copy(target->program.qemu_path));
        words_add(arguments, text_copy("--"));
    }
    words_add(arguments, text_copy(target->program.qemu_path ? target->program.path : given[0]));
    while (*++given)
        words_add(arguments, replace_placeholder(*given, target->place.path));
}

bool target_move_input(struct target *target, bool on_disk, struct error *err)
{
    struct input_place *place = &target->place;
    input_place_close(place);
    if (!input_place_open(place, &target->config, on_disk, err))
        return false;
    build_arguments(target);

    struct orders *orders = &target->memory.channel->orders;
    orders->input_on_stdin = place->file.stdin_fd >= 0;
    snprintf(orders->input_path, sizeof orders->input_path, "%s", place->path ? place->path : "");
    snprintf(orders->scratch_folder, sizeof orders->scratch_folder, "%s",
             place->folder ? place->folder : "");
    return true;
}

bool target_open(struct target *target, const struct target_config *config, struct error *err)
{
    *target = (struct target){ .config = *config };
    const struct program *program = &target->program;
    const struct shared_memory *memory = &target->memory;
    if (!program_inspect(&target->program, config, err) ||
        !shared_memory_create(&target->memory, err) ||
        !environment_build(&target->server_variables, config, program, memory, true, err) ||
        !environment_build(&target->single_run_variables, config, program, memory, false, err))
        return false;

    struct orders *orders = &memory->channel->orders;
    orders->output_is_discarded = !config->show_output;
    for (int fd = 0; fd < PRIVATE_FD_END; fd++)
        orders->fd_is_inherited[fd] = fd <= STDERR_FILENO || fcntl(fd, F_GETFD) == 0;
    orders->kill_signal = config->kill_signal;
    orders->exit_code_is_crash[SANITIZER_EXIT_CODE] = program->has_sanitizer;
    if (config->has_crash_exit_code)
        orders->exit_code_is_crash[config->crash_exit_code & 0xff] = true;

    target->afl_map = (struct maps){
        .edges = memory->afl_map.bytes,
        .edge_count = CLAMP(config->map_bytes, AFL_MAP_BYTES, MAP_MAX_EDGES),
        .use_avx2 = cpu_has_avx2(),
    };
    return target_move_input(target, false, err);
}

void target_close(struct target *target)
{
    input_place_close(&target->place);
    shared_memory_free(&target->memory);
    program_free(&target->program);
    words_free(&target->arguments);
    words_free(&target->server_variables);
    words_free(&target->single_run_variables);
}

static enum outcome outcome_of(const struct target *target, const struct record *record)
{
    int status = record->wait_status;
    if (record->timed_out)
        return OUTCOME_TIMEOUT;
    bool is_crash = WIFSIGNALED(status) ||
                    (WIFEXITED(status) &&
                     target->memory.channel->orders.exit_code_is_crash[WEXITSTATUS(status)]);
    return is_crash ? OUTCOME_CRASH : OUTCOME_OK;
}

/* Keeps only cells that a true trace could hold: non-zero, ascending and within the map. */
static struct trace copy_trace(struct batch *batch, const struct report *report, uint64_t first,
                               uint32_t count, uint32_t map_size)
{
    if (first + count > REPORT_MAX_CELLS)
        count = 0;
    uint32_t *cells = batch_alloc_cells(batch, count);
    uint32_t kept = 0;
    uint32_t lowest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cell = *(const volatile uint32_t *)&report->cells[first + i];
        if (cell_value(cell) && cell_index(cell) >= lowest && cell_index(cell) < map_size) {
            cells[kept++] = cell;
            lowest = cell_index(cell) + 1;
        }
    }
    return (struct trace){ cells, kept };
}

void target_begin_logging(const struct target *target, const struct batch *batch)
{
    if (!(batch->runs[batch->done].flags & RUN_WANT_OPERANDS))
        return;
    struct live *live = &target->memory.channel->live;
    live->operands.count = 0;
    memset(live->operands.turns, 0, sizeof live->operands.turns);
    live->gauges.log_operands = true;
}

void target_end_logging(const struct target *target)
{
    target->memory.channel->live.gauges.log_operands = false;
}

static bool is_well_formed(const struct operand_pair *comparison)
{
    uint8_t left = comparison->left.size;
    uint8_t right = comparison->right.size;
    if (comparison->kind == COMPARISON_MEMORY || comparison->kind == COMPARISON_TEXT)
        return left <= OPERAND_MAX_BYTES && right <= OPERAND_MAX_BYTES;
    return comparison->kind < COMPARISON_KIND_COUNT && left == right && left >= 1 &&
           left <= sizeof(uint64_t);
}

/* Comparisons with the file's name tell nothing of its contents, and the name may differ from one
 * campaign to the next. */
static bool is_input_path(const struct operand *operand, const char *path)
{
    return path && operand->size >= PATH_OPERAND_MIN_BYTES && operand->size <= strlen(path) &&
           memcmp(operand->bytes, path, operand->size) == 0;
}

/* Checks the copy, which the target cannot change any more. */
static struct comparisons copy_comparisons(const struct target *target, struct batch *batch)
{
    const struct operand_log *log = &target->memory.channel->live.operands;
    const char *path = target->place.path;
    uint32_t claimed = log->count;
    uint32_t count = MIN(claimed, LOG_MAX_COMPARISONS);
    struct operand_pair *items = batch_alloc_comparisons(batch, count);
    memcpy(items, log->entries, count * sizeof *items);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_well_formed(&items[i]) && !is_input_path(&items[i].left, path) &&
            !is_input_path(&items[i].right, path))
            items[kept++] = items[i];
    return (struct comparisons){ items, kept };
}

void target_accept_record(const struct target *target, struct record record, struct batch *batch)
{
    struct run *run = &batch->runs[batch->done++];
    enum outcome outcome = outcome_of(target, &record);
    int status = record.wait_status;
    run->result = (struct run_result){
        .outcome = outcome,
        .signal = outcome == OUTCOME_CRASH && WIFSIGNALED(status) ? WTERMSIG(status) : 0,
        .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
        .fresh = record.fresh,
        .duration_ns = record.duration_ns,
        .counters = { [COUNTER_WORK] = record.work,
                      [COUNTER_STACK_BYTES] = record.stack_bytes,
                      [COUNTER_CMP_BYTES] = record.cmp_bytes },
        .deepest_function = record.deepest_function,
        .has_trace = record.has_trace || outcome != OUTCOME_OK || (run->flags & RUN_WANT_TRACE),
    };
    if (run->flags & RUN_WANT_OPERANDS)
        run->result.comparisons = copy_comparisons(target, batch);
    if (!run->result.has_trace)
        return;
    const struct report *report = &target->memory.channel->report;
    uint64_t first = record.first_cell;
    run->result.edges = copy_trace(batch, report, first, record.edge_cells, MAP_MAX_EDGES);
    run->result.sites =
        copy_trace(batch, report, first + record.edge_cells, record.site_cells, MAP_MAX_SITES);
}

void target_accept_maps(const struct target *target, const struct maps *maps, struct record record,
                        struct batch *batch)
{
    struct channel *channel = target->memory.channel;
    record.has_trace = (batch->runs[batch->done].flags & RUN_WANT_TRACE) ||
                       outcome_of(target, &record) != OUTCOME_OK;
    maps_collect(maps, &channel->orders.seen, &record, channel->report.cells, REPORT_MAX_CELLS);
    target_accept_record(target, record, batch);
}
