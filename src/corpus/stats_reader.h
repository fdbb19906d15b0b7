/* Reads a fuzzer_stats file of ours, of AFL or of AFL++. The file is data: nothing in it is ever
 * executed. Keys are asked for by AFL 2.57b's names, and found under AFL++'s too. */
#ifndef MOBFUZZ_CORPUS_STATS_READER_H
#define MOBFUZZ_CORPUS_STATS_READER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Returns the text of folder/fuzzer_stats, to be freed. */
char *stats_read(const char *folder, struct error *err);
char *stats_read_or_empty(const char *folder);

bool stats_has_key(const char *stats, const char *key);

/* Returns the value, to be freed. It is empty if the key is missing. */
char *stats_text(const char *stats, const char *key);

/* The value's leading digits; 0 if it has none. */
uint64_t stats_number(const char *stats, const char *key);
bool stats_has_number(const char *stats, const char *key);

/* The time in which execs_done were done. AFL 2.57b has no run_time. */
uint64_t stats_run_seconds(const char *stats);

#endif
