/* mobfuzz_setup: what afl-triage needs to run the program as the campaign did. Its lines are those
 * of fuzzer_stats, but since version 2 a text has \xHH for each byte that a line could lose. */
#ifndef MOBFUZZ_CORPUS_SETUP_FILE_H
#define MOBFUZZ_CORPUS_SETUP_FILE_H

#include <stddef.h>

#include "executor/target_config.h"

/* Formats of numbered keys. Arguments count from 0, which is the program, and builds from 1. */
/* Those that are set are recorded, each under its own name. */
#define SANITIZER_VARIABLES                                                                        \
    "ASAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS"

#define SETUP_ARGUMENT_KEY  "argument_%zu"
#define SETUP_SANITIZER_KEY "sanitizer_%zu"

/* The file's text, to be freed, for the instance in this folder. The target may be NULL. */
char *setup_file_compose(const char *folder, const struct target_config *target, char *const *argv,
                         const char *const *sanitizer_builds, size_t sanitizer_build_count);

/* The text as it was given, to be freed, from a file of any version; NULL if the key is missing. */
char *setup_file_text(const char *setup, const char *key);

#endif
