/* Finds and reports the faults that libFuzzer does, in its words: a deadly signal, a call of exit,
 * a timeout, too much memory and a leak. Each ends the process. A sanitizer's own reports are left
 * as they are. */
#ifndef MOBFUZZ_HARNESS_WATCH_H
#define MOBFUZZ_HARNESS_WATCH_H

#include <stdbool.h>

#include "protocol/libfuzzer.h"

/* Call it in the process that will run the inputs. The flags must last. Under the fuzzer,
 * exit statuses are those of enum reported_fault. */
void watch_start(const struct libfuzzer_flags *flags, bool is_under_fuzzer);

void watch_run(const uint8_t *data, size_t size);

/* Lets a report that another thread has begun end the process. watch_run calls it too. */
void watch_await_report(void);

#endif
