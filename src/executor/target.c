#include "executor/target.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "executor/environment.h"
#include "executor/input_kinds.h"
#include "executor/plain_binary.h"
#include "protocol/selection.h"

/* A shorter operand may begin like the input file's name by chance. */
#define PATH_OPERAND_MIN_BYTES 5

static void build_arguments(struct target *target)
{
    struct word_list *arguments = &target->arguments;
    char *const *given = target->config.argv;
    word_list_free(arguments);
    if (target->program.qemu_path) {
        word_list_add(arguments, text_copy(target->program.qemu_path));
        word_list_add(arguments, text_copy("--"));
    }
    word_list_add(arguments,
                  text_copy(target->program.qemu_path ? target->program.path : given[0]));
    while (*++given)
        word_list_add(arguments, word_list_fill_in(*given, target->place.path));
}

static void copy_path(char copy[PATH_MAX], const char *path)
{
    snprintf(copy, PATH_MAX, "%s", path ? path : "");
}

bool target_move_input(struct target *target, bool on_disk, struct error *err)
{
    struct input_place *place = &target->place;
    input_place_close(place);
    if (!input_place_open(place, &target->config, on_disk, target->reaper.leftovers, err))
        return false;
    build_arguments(target);
    input_kind_set_variables(&target->server_variables, &target->config, place->folder);
    input_kind_set_variables(&target->single_run_variables, &target->config, place->folder);

    struct request *request = &target->memory.channel->request;
    request->input_on_stdin = place->file.stdin_fd >= 0;
    copy_path(request->input_path, place->path);
    copy_path(request->scratch_folder, place->folder);
    return true;
}

static void post_guards(struct channel *channel)
{
    channel->response.guard = CHANNEL_GUARD;
    channel->response.chunks_guard = CHANNEL_GUARD;
    channel->live.guard = CHANNEL_GUARD;
}

bool target_channel_is_intact(const struct target *target)
{
    const struct channel *channel = target->memory.channel;
    return channel->response.guard == CHANNEL_GUARD &&
           channel->response.chunks_guard == CHANNEL_GUARD && channel->live.guard == CHANNEL_GUARD;
}

void target_wipe_channel(const struct target *target)
{
    struct channel *channel = target->memory.channel;
    size_t size = sizeof *channel - offsetof(struct channel, response);
    if (madvise(&channel->response, size, MADV_REMOVE) != 0)
        memset((char *)channel + offsetof(struct channel, response), 0, size);
    post_guards(channel);
}

static uint64_t resident_limit_bytes(const struct target_config *config)
{
    if (config->resident_limit_bytes)
        return config->resident_limit_bytes == UINT64_MAX ? 0 : config->resident_limit_bytes;
    return MAX(RESIDENT_LIMIT_BYTES, config->memory_limit_bytes);
}

static bool start_reaper(struct target *target, struct error *err)
{
    if (!reaper_start(&target->reaper, err))
        return false;
    if (target->config.fallback_folder) {
        char *temporary = file_temporary_in(target->config.fallback_folder);
        copy_path(target->reaper.leftovers->temporary_file, temporary);
        free(temporary);
    }
    return true;
}

bool target_open(struct target *target, const struct target_config *config, struct error *err)
{
    *target = (struct target){ .config = *config };
    const struct program *program = &target->program;
    const struct shared_memory *memory = &target->memory;
    if (!program_inspect(&target->program, config, err) ||
        !plain_binary_prepare(&target->program, config, err) ||
        !input_kind_check(config, program, err) || !start_reaper(target, err) ||
        !shared_memory_create(&target->memory, err) ||
        !environment_build(&target->server_variables, config, program, memory, true, err) ||
        !environment_build(&target->single_run_variables, config, program, memory, false, err))
        return false;

    word_list_add(&target->server_variables, text_copy(target->reaper.leftovers->tree.mark));
    word_list_add(&target->single_run_variables, text_copy(target->reaper.leftovers->tree.mark));

    target->status = (struct executor_status){ .reason = "",
                                               .program_path = program->path,
                                               .program_hash = program->file_hash,
                                               .is_persistent = program->is_persistent,
                                               .is_deferred = program->is_deferred,
                                               .has_sanitizer = program->has_sanitizer,
                                               .checks_leaks = program->leaks.are_on,
                                               .is_translated = program->translator_path };
    post_guards(memory->channel);
    struct request *request = &memory->channel->request;
    request->output_is_discarded = !config->show_output;
    if (!config->show_output && !config->discards_stderr)
        target->stderr_log = stderr_log_open();
    request->stderr_log = target->stderr_log.inode;
    for (int fd = 0; fd < PRIVATE_FD_END; fd++)
        request->fd_is_inherited[fd] = fd <= STDERR_FILENO || fcntl(fd, F_GETFD) == 0;
    request->kill_signal = config->kill_signal;
    request->counts_heap = config->counts_heap;
    request->checks_leaks = program->leaks.are_on;
    request->resident_limit_bytes = resident_limit_bytes(config);
    program_mark_crash_statuses(program, request->exit_code_is_crash);
    if (config->reports_faults)
        memset(request->exit_code_is_crash + 1, true, sizeof request->exit_code_is_crash - 1);
    if (config->has_crash_exit_code)
        request->exit_code_is_crash[config->crash_exit_code & 0xff] = true;

    target->afl_map = (struct maps){
        .edges = memory->afl_map.bytes,
        .edge_count = CLAMP(config->map_bytes, AFL_MAP_BYTES, MAP_MAX_EDGES),
        .use_avx2 = cpu_has_avx2(),
    };
    return target_move_input(target, false, err);
}

void target_close(struct target *target)
{
    if (target->reaper.id)
        process_tree_kill_all(&target->reaper.leftovers->tree);
    input_place_close(&target->place);
    reaper_dismiss(&target->reaper);
    shared_memory_free(&target->memory);
    stderr_log_close(&target->stderr_log);
    batch_free(&target->deaths);
    free(target->backend_state);
    free(target->status.tokens);
    program_free(&target->program);
    word_list_free(&target->arguments);
    word_list_free(&target->server_variables);
    word_list_free(&target->single_run_variables);
}

void target_update_status(struct target *target)
{
    struct executor_status *status = &target->status;
    struct channel *channel = target->memory.channel;
    status->has_counters |= channel->response.attached && !target->config.uninstrumented;
    status->harness_mutators = channel->response.harness_mutators;

    struct maps maps = status->has_counters ? maps_of_channel(channel, false) : target->afl_map;
    uint32_t edges = (maps.edge_count + MAP_BLOCK_BYTES - 1) / MAP_BLOCK_BYTES * MAP_BLOCK_BYTES;
    status->map_edges = MAX(status->map_edges, edges);
    status->map_sites = MAX(status->map_sites, maps.site_count);
}

static enum outcome outcome_of(const struct target *target, const struct record *record)
{
    if (record->timed_out)
        return OUTCOME_TIMEOUT;
    bool is_crash = status_is_crash(&target->memory.channel->request, record->wait_status);
    return is_crash ? OUTCOME_CRASH : OUTCOME_OK;
}

/* Keeps only cells that a true trace could hold: non-zero, ascending and within the map. */
static struct trace copy_trace(struct batch *batch, const struct response *response, uint64_t first,
                               uint32_t count, uint32_t map_size)
{
    if (first + count > RESPONSE_MAX_CELLS)
        count = 0;
    uint32_t *cells = batch_alloc(batch, count, sizeof *cells);
    uint32_t kept = 0;
    uint32_t lowest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cell = *(const volatile uint32_t *)&response->cells[first + i];
        if (cell_value(cell) && cell_index(cell) >= lowest && cell_index(cell) < map_size) {
            cells[kept++] = cell;
            lowest = cell_index(cell) + 1;
        }
    }
    return (struct trace){ cells, kept };
}

void target_begin_logging(const struct target *target, const struct batch *batch)
{
    struct live *live = &target->memory.channel->live;
    live->gauges.measures_headroom = batch->measures_on_request;
    bool wants_operands = batch->runs[batch->done].flags & RUN_WANT_OPERANDS;
    live->gauges.is_quiet = !wants_operands && !batch->measures_on_request;
    if (!wants_operands)
        return;
    live->operands.count = 0;
    memset(live->operands.turns, 0, sizeof live->operands.turns);
    live->gauges.log_operands = true;
}

void target_end_logging(const struct target *target)
{
    struct gauges *gauges = &target->memory.channel->live.gauges;
    gauges->log_operands = gauges->measures_headroom = gauges->is_quiet = false;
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
    struct operand_pair *items = batch_alloc(batch, count, sizeof *items);
    memcpy(items, log->entries, count * sizeof *items);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_well_formed(&items[i]) && !is_input_path(&items[i].left, path) &&
            !is_input_path(&items[i].right, path))
            items[kept++] = items[i];
    return (struct comparisons){ items, kept };
}

void target_note_false_starts(struct target *target, unsigned count)
{
    if (count > 0 && !target->has_had_false_start)
        log_warning("%s dies on some starts, before it gets an input. That is no crash, and it is "
                    "started again. Run it by hand to see why; an older sanitizer does this where "
                    "addresses are random.",
                    target->program.path);
    target->has_had_false_start |= count > 0;
    target->status.restarts += count;
}

void target_keep_death(struct target *target, const struct run *run)
{
    struct batch *deaths = &target->deaths;
    if (deaths->count >= BATCH_RUNS)
        return;
    batch_add(deaths, run->input, run->size, 0);
    batch_set_result(deaths, &deaths->runs[deaths->done++], &run->result);
}

void target_accept_record(struct target *target, struct record record, struct batch *batch)
{
    struct run *run = &batch->runs[batch->done++];
    enum outcome outcome = outcome_of(target, &record);
    int status = record.wait_status;
    run->result = (struct run_result){
        .outcome = outcome,
        .signal = outcome == OUTCOME_CRASH && WIFSIGNALED(status) ? WTERMSIG(status) : 0,
        .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
        .fresh = record.fresh && (outcome == OUTCOME_OK || !target->status.is_translated),
        .out_of_memory = outcome == OUTCOME_CRASH && record.out_of_memory,
        .duration_ns = record.duration_ns,
        .deepest_function = record.deepest_function,
        .has_trace = record.has_trace || outcome != OUTCOME_OK || (run->flags & RUN_WANT_TRACE),
    };
    /* A thread that outlives its run may have left a score. */
    if (!batch->measures_on_request)
        record.counters[COUNTER_HEADROOM_SCORE] = record.headroom_cells = 0;
    memcpy(run->result.counters, record.counters, sizeof record.counters);
    if (run->flags & RUN_WANT_OPERANDS)
        run->result.comparisons = copy_comparisons(target, batch);
    if (!run->result.has_trace)
        return;
    const struct response *response = &target->memory.channel->response;
    uint64_t first = record.first_cell;
    run->result.edges = copy_trace(batch, response, first, record.edge_cells, MAP_MAX_EDGES);
    run->result.sites =
        copy_trace(batch, response, first + record.edge_cells, record.site_cells, MAP_MAX_SITES);
    run->result.headroom =
        copy_trace(batch, response, first + record.edge_cells + record.site_cells,
                   record.headroom_cells, MAP_MAX_SITES);
    if (outcome != OUTCOME_CRASH)
        return;
    run->result.stderr_tail = stderr_log_tail(&target->stderr_log, batch);
    if (batch->is_check)
        target_keep_death(target, run);
}

void target_accept_maps(struct target *target, const struct maps *maps, struct record record,
                        struct batch *batch)
{
    struct channel *channel = target->memory.channel;
    bool has_died = outcome_of(target, &record) != OUTCOME_OK;
    record.has_trace = (batch->runs[batch->done].flags & RUN_WANT_TRACE) || has_died;
    selection_end_run(maps, has_died);
    maps_collect(maps, &channel->request.seen, &record, channel->response.cells,
                 RESPONSE_MAX_CELLS);
    target_accept_record(target, record, batch);
}
