/* A sanitizer's report, on its way to being sorted into a bug. */
#include "test/fuzz/harness.h"
#include "tools/preload/crashtrace.h"
#include "tools/triage/blame.h"
#include "tools/triage/bugs.h"
#include "tools/triage/message.h"
#include "tools/triage/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_text(data, size);
    struct bugs bugs = { .grouping.depth = 3 };
    struct sources sources = { 0 };
    for (char *rest = text; rest && bugs.specimen_count < 8;) {
        struct specimen specimen = { .path = text_copy("file"),
                                     .crash = crash_parse(strsep(&rest, "|"), 0) };
        struct crash *crash = &specimen.crash;
        struct symbols none = { 0 };
        if (crash->stack.count == 0)
            samples_read(crash, TRACE_RUNNING, &none, &sources);
        else
            symbols_resolve(&none, &crash->stack);
        symbols_resolve(&none, &crash->allocated);
        symbols_resolve(&none, &crash->freed);
        blame_find(crash, &sources);
        crash->output = crash->report ? text_copy(crash->report) : NULL;
        message_find(crash);
        free(symbols_name_report(&none, crash->report ? crash->report : ""));
        bugs_add(&bugs, specimen);
    }
    bugs_sort_out(&bugs);
    for (size_t i = 0; i < bugs.count; i++) {
        require(bugs_is_of(&bugs, &bugs.items[i], &bugs.items[i].example->crash));
        require(!strpbrk(bugs.items[i].id, "/."));
    }
    bugs_free(&bugs);
    free(text);
    return 0;
}
