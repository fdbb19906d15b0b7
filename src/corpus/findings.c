#include "corpus/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "config.h"
#include "corpus/crash_report.h"
#include "corpus/layout.h"

static const char *const folder_names[FINDING_KIND_COUNT] = { FINDING_FOLDERS };
static const size_t caps[FINDING_KIND_COUNT] = { CRASHES_MAX, HANGS_MAX, UNCONFIRMED_MAX };

static bool read_older(struct finding_folder *folder, const char *path, struct error *err)
{
    folder->count = names_count_ids(path, &folder->next_id);
    if (folder->count == 0)
        return true;
    if (!folder_find_inputs(path, INPUT_MAX_BYTES, NULL, &folder->older, err))
        return false;

    for (size_t i = 0; i < folder->older.count; i++) {
        struct error ignored;
        size_t size;
        uint8_t *bytes = file_read(folder->older.files[i].path, INPUT_MAX_BYTES, &size, &ignored);
        if (bytes)
            hash_set_add(&folder->contents, hash_bytes(bytes, size));
        free(bytes);
    }
    return true;
}

bool findings_open(struct findings *findings, const struct output *output, struct error *err)
{
    *findings = (struct findings){ .output = output };
    bool ok = true;
    for (unsigned kind = 0; ok && kind < FINDING_KIND_COUNT; kind++) {
        char *path = path_join(output->path, folder_names[kind]);
        ok = read_older(&findings->of[kind], path, err);
        free(path);
    }
    return ok;
}

void findings_close(struct findings *findings)
{
    for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        input_list_free(&findings->of[kind].older);
        fault_history_free(&findings->of[kind].history);
        hash_set_free(&findings->of[kind].contents);
    }
}

bool findings_wants(const struct findings *findings, enum finding_kind kind, struct trace edges)
{
    const struct finding_folder *folder = &findings->of[kind];
    bool takes_any = kind == FINDING_UNCONFIRMED && folder->count < UNCONFIRMED_ALIKE_MAX;
    return folder->saved < caps[kind] &&
           (takes_any || edges.count == 0 || fault_history_is_new(&folder->history, edges));
}

void findings_remember(struct findings *findings, enum finding_kind kind, struct trace edges)
{
    /* Adding looks at the whole map, and changes nothing unless the edges are new. */
    if (fault_history_is_new(&findings->of[kind].history, edges))
        fault_history_add(&findings->of[kind].history, edges);
}

/* Joined by spaces and unquoted, as the scripts that read it expect. */
static char *command_on_one_line(char *const *argv)
{
    char *line = text_copy(argv[0]);
    while (*++argv) {
        char *longer = text_format("%s %s", line, *argv);
        free(line);
        line = longer;
    }
    for (char *end = line; (end = strpbrk(end, "\r\n"));)
        *end = ' ';
    return line;
}

static bool write_readme(const struct output *output, struct error *err)
{
    uint64_t limit_mib = output->config.memory_limit_bytes >> 20;
    char *command = command_on_one_line(output->config.fuzzer_argv);
    char *limit = limit_mib ? text_format("%" PRIu64 " MB", limit_mib) : text_copy("none");
    char *text =
        text_format("The inputs in this folder crash the program in this command:\n"
                    "\n"
                    "%s\n"
                    "\n"
                    "To repeat a crash, run the program with the file in place of @@, or on its\n"
                    "standard input if there is no @@. Some crashes need the same memory limit,\n"
                    "which was: %s. Several files often show one bug: afl-triage sorts them out.\n",
                    command, limit);
    bool written = output_write(output, "crashes/" CRASH_README, text, strlen(text), err);
    free(text);
    free(limit);
    free(command);
    return written;
}

/* Scripts take the README, and users the unconfirmed folder, as a sign that something was found. */
static bool prepare_for_first(const struct output *output, enum finding_kind kind,
                              struct error *err)
{
    char *path = path_join(output->path, folder_names[kind]);
    bool ready = folder_create(path, err) && (kind != FINDING_CRASH || write_readme(output, err));
    free(path);
    return ready;
}

static bool write_finding(const struct findings *findings, enum finding_kind kind,
                          const uint8_t *input, size_t size, const struct run_result *run,
                          const struct origin *origin, struct error *err)
{
    uint32_t id = findings->of[kind].next_id;
    char *name = kind == FINDING_HANG ? name_for_entry(id, origin, false)
                                      : name_for_crash(id, run->signal, origin);
    char *place = path_join(folder_names[kind], name);
    bool written = output_write(findings->output, place, input, size, err) &&
                   (kind == FINDING_HANG || crash_report_write(findings->output, place, run, err));
    free(place);
    free(name);
    return written;
}

bool findings_save(struct findings *findings, enum finding_kind kind, const uint8_t *input,
                   size_t size, const struct run_result *run, const struct origin *origin,
                   struct error *err)
{
    struct finding_folder *folder = &findings->of[kind];
    if (!findings_wants(findings, kind, run->edges))
        return true;

    uint64_t hash = hash_bytes(input, size);
    if (!hash_set_has(&folder->contents, hash)) {
        if (folder->saved == 0 && !prepare_for_first(findings->output, kind, err))
            return false;
        if (!write_finding(findings, kind, input, size, run, origin, err))
            return false;
        hash_set_add(&folder->contents, hash);
        folder->next_id++;
        folder->count++;
        folder->saved++;
    }
    findings_remember(findings, kind, run->edges);
    return true;
}
