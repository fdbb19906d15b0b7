/* What libFuzzer calls a run that did not end well, and the file that it keeps of it. */
#ifndef MOBFUZZ_TOOLS_LIBFUZZER_FAULT_H
#define MOBFUZZ_TOOLS_LIBFUZZER_FAULT_H

#include "executor/batch.h"
#include "protocol/libfuzzer.h"

enum fault_kind { FAULT_CRASH, FAULT_LEAK, FAULT_TIMEOUT, FAULT_MEMORY, FAULT_KIND_COUNT };

struct fault {
    enum fault_kind kind;
    int status; /* for us to exit with */
};

struct fault fault_of(const struct libfuzzer_flags *flags, const struct run_result *result);

/* Prints whatever the harness has not shown itself: its hidden output, or why it was killed. */
void fault_explain(const struct libfuzzer_flags *flags, const struct run_result *result);

/* Explains the run, and saves its input as crash-SHA1 or the like. */
void fault_save(const struct libfuzzer_flags *flags, const struct run *run);

/* Writes the bytes to -exact_artifact_path, or else to -artifact_prefix, the label and the SHA-1.
 * Returns the path, to be freed. If that fails it prints them, and returns NULL. */
char *artifact_write(const struct libfuzzer_flags *flags, const char *label, const char *sha1,
                     const uint8_t *bytes, size_t size);

#endif
