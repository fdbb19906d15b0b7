/* afl-analyze: changes each byte of an input in turn, and shows what the program makes of it. */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "tools/reduce/behaviour.h"
#include "tools/reduce/fields.h"
#include "tools/running/command_line.h"
#include "tools/running/user_files.h"

#define ROW_BYTES 16u

struct settings {
    struct target_config target;
    struct timeout_option timeout;
    const char *input;
    bool ignore_counts, hex_offsets;
};

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'i', .arg = "file", FIELD(input, parse_path), .required = true,
      .help = "The input to analyse." },
    { .flag = 't', .arg = "ms", FIELD(timeout, parse_timeout), .min = 1,
      .help = "End a run after this long. The default is 1000." },
    { .flag = 'e', FIELD(ignore_counts, parse_switch),
      .help = "Look at edges only, without hit counts." },
    { .env = "AFL_ANALYZE_HEX", FIELD(hex_offsets, parse_switch),
      .help = "Show offsets in hexadecimal." },
};
/* clang-format on */

/* The letter says it all, so that the dump still reads in a file. */
static const struct {
    char letter;
    const char *colour;
    const char *meaning;
} looks[FIELD_KIND_COUNT] = {
    [FIELD_NO_EFFECT] = { '.', "2", "no effect" },
    [FIELD_MINOR] = { 'm', "0", "minor effect: some changes matter" },
    [FIELD_VARIED] = { 'v', "30;46", "varied effect: every change matters, in its own way" },
    [FIELD_FIXED] = { 'F', "30;45", "fixed constant: every change fails alike" },
    [FIELD_LENGTH] = { 'L', "30;42", "likely length" },
    [FIELD_CHECKSUM] = { 'C', "30;43", "likely checksum or magic number" },
    [FIELD_CHECKSUMMED] = { 'B', "30;41", "likely checksummed block" },
};

struct analysis {
    struct replay replay;
    struct behaviour_filter filter;
    struct reference original;
    uint8_t *input;
    size_t size;
    struct byte_effect *effects;
};

static void add_probes(struct analysis *analysis, struct batch *batch, size_t offset)
{
    uint8_t byte = analysis->input[offset];
    for (unsigned probe = 0; probe < PROBES_PER_BYTE; probe++) {
        analysis->input[offset] = probe_value(byte, probe);
        batch_add(batch, analysis->input, analysis->size, 0);
    }
    analysis->input[offset] = byte;
}

static struct byte_effect effect_of(const struct analysis *analysis, const struct run *probes)
{
    uint64_t behaviours[PROBES_PER_BYTE];
    for (unsigned probe = 0; probe < PROBES_PER_BYTE; probe++)
        behaviours[probe] = behaviour_of(&analysis->filter, &probes[probe].result);
    return byte_effect_of(analysis->original.behaviour, behaviours);
}

static bool probe_every_byte(struct analysis *analysis, struct error *err)
{
    analysis->effects = memory_alloc(analysis->size, sizeof *analysis->effects);
    struct batch batch = { 0 };
    bool ok = true;
    for (size_t done = 0; ok && done < analysis->size;) {
        progress_show(&analysis->replay.progress, "Probed %zu of %zu bytes", done, analysis->size);
        batch_clear(&batch);
        for (size_t offset = done; offset < analysis->size && !replay_has_enough(&batch); offset++)
            add_probes(analysis, &batch, offset);
        ok = replay_batch(&analysis->replay, &batch, err);
        for (size_t run = 0; ok && run < batch.count; run += PROBES_PER_BYTE)
            analysis->effects[done++] = effect_of(analysis, &batch.runs[run]);
    }
    batch_free(&batch);
    return ok;
}

static void print_as(enum field_kind kind, const char *text, bool in_colour)
{
    if (in_colour)
        fprintf(log_stream(), "\033[%sm%s\033[0m", looks[kind].colour, text);
    else
        fputs(text, log_stream());
}

static void print_row(const uint8_t *bytes, const enum field_kind *kinds, size_t count,
                      bool in_colour)
{
    for (size_t i = 0; i < count; i++) {
        char text[sizeof "#ff"];
        snprintf(text, sizeof text, isgraph(bytes[i]) ? " %c " : "#%02x", bytes[i]);
        print_as(kinds[i], text, in_colour);
    }
    fprintf(log_stream(), "%*s", (int)(3 * (ROW_BYTES - count) + 2), "");
    for (size_t i = 0; i < count; i++)
        fputc(looks[kinds[i]].letter, log_stream());
    fputc('\n', log_stream());
}

static void print_dump(const struct analysis *analysis, bool hex_offsets)
{
    FILE *out = log_stream();
    bool in_colour = isatty(fileno(out));
    for (enum field_kind kind = 0; kind < FIELD_KIND_COUNT; kind++) {
        print_as(kind, (char[]){ ' ', looks[kind].letter, ' ', '\0' }, in_colour);
        fprintf(out, " %s\n", looks[kind].meaning);
    }
    fputc('\n', out);

    enum field_kind *kinds = memory_alloc(analysis->size, sizeof *kinds);
    size_t that_matter = 0;
    for (size_t offset = 0; offset < analysis->size;) {
        struct field field = field_at(analysis->input, analysis->effects, analysis->size, offset);
        that_matter += field.kind == FIELD_NO_EFFECT ? 0 : field.size;
        while (field.size-- > 0)
            kinds[offset++] = field.kind;
    }
    for (size_t offset = 0; offset < analysis->size; offset += ROW_BYTES) {
        fprintf(out, hex_offsets ? "[%06zx] " : "[%06zu] ", offset);
        print_row(analysis->input + offset, kinds + offset, MIN(ROW_BYTES, analysis->size - offset),
                  in_colour);
    }
    fputc('\n', out);
    log_success("Analysis complete: %zu of %zu bytes have an effect.", that_matter, analysis->size);
    free(kinds);
}

static bool learn_original(struct analysis *analysis, struct error *err)
{
    if (!behaviour_learn(&analysis->filter, &analysis->replay, analysis->input, analysis->size,
                         &analysis->original, err))
        return false;
    if (analysis->original.has_edges)
        return true;
    error_set(err, "No instrumentation detected", "the input reached no edge");
    return error_remedy(err, "build the program with afl-clang-fast");
}

static bool analyse(const struct settings *settings, struct error *err)
{
    struct analysis analysis = { .filter.ignore_counts = settings->ignore_counts };
    analysis.input =
        read_one_input(settings->input, settings->target.input_path, &analysis.size, err);
    bool ok = analysis.input &&
              replay_start(&analysis.replay, &settings->target, settings->timeout.ms, false, err) &&
              learn_original(&analysis, err) && probe_every_byte(&analysis, err);
    replay_stop(&analysis.replay);
    if (ok)
        print_dump(&analysis, settings->hex_offsets);
    free(analysis.effects);
    free(analysis.filter.ignored);
    free(analysis.input);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = { .timeout.ms = TOOL_TIMEOUT_MS };
    const struct option_table own = { "Options", rows, COUNT_OF(rows), &settings };
    const struct command_spec command = {
        .name = "afl-analyze",
        .usage = "-i file [options] -- program [arguments]",
        .summary = "Guesses the layout of an input from how the program takes changes to each "
                   "byte. The dump goes to standard error.",
    };
    struct error err;
    parse_with_target(command, own, &settings.target, argc, argv);
    return analyse(&settings, &err) ? EXIT_SUCCESS : error_report(&err);
}
