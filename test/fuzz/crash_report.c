/* A sanitizer's report, on its way to being sorted into a bug. */
#include "test/fuzz/harness.h"
#include "tools/triage/bugs.h"
#include "tools/triage/signature.h"
#include "tools/triage/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_text(data, size);
    struct bugs bugs = { .depth = 3 };
    for (char *rest = text; rest && bugs.specimen_count < 8;) {
        struct specimen specimen = { .path = text_copy("file"),
                                     .crash = crash_parse(strsep(&rest, "|")) };
        require(!strchr(specimen.crash.kind, '/'));
        symbols_resolve(&(struct symbols){ 0 }, &specimen.crash);
        signature_find_blame(&specimen.crash);
        bugs_add(&bugs, specimen);
    }
    bugs_sort_out(&bugs);
    for (size_t i = 0; i < bugs.count; i++)
        require(bugs_is_of(&bugs, &bugs.items[i], &bugs.items[i].example->crash));
    bugs_free(&bugs);
    free(text);
    return 0;
}
