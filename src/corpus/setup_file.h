/* mobfuzz_setup: what afl-triage needs beside cmdline, to run the program as the campaign did. Its
 * lines are read like those of fuzzer_stats. */
#ifndef MOBFUZZ_CORPUS_SETUP_FILE_H
#define MOBFUZZ_CORPUS_SETUP_FILE_H

#include <stdbool.h>

#include "base/error.h"
#include "corpus/output.h"

bool setup_file_write(const struct output *output, struct error *err);

#endif
