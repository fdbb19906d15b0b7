/* For the tests of files and of the corpus: a scratch folder, and a campaign inside it. */
#ifndef MOBFUZZ_TEST_CORPUS_FIXTURE_H
#define MOBFUZZ_TEST_CORPUS_FIXTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/run.h"
#include "corpus/findings.h"
#include "corpus/output.h"
#include "corpus/queue.h"

/* A test that runs in an empty folder of its own, with the log in the file "log" beside it. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* Writes in place, and makes the folders on the way. */
void put_text(const char *path, const char *text);
void assert_text(const char *path, const char *expected);
void assert_logged(const char *phrase);

/* The names in the folder but hidden ones, joined by spaces. */
void assert_listing(const char *folder, const char *expected);

/* Makes writes fail past this size, as on a full disk; SIZE_MAX lifts the limit. */
void limit_file_size(size_t bytes);

/* The rows that follow speed. */
enum { OBJECTIVE_STACK = 1, OBJECTIVE_CMP };

#define CELL(index, value) ((uint32_t)(index) << 8 | (value))
#define TRACE(...)                                                                                 \
    ((struct trace){ (const uint32_t[]){ __VA_ARGS__ },                                            \
                     sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t) })

struct run_result run_with(struct trace edges, uint64_t work, uint64_t stack_bytes,
                           uint64_t cmp_bytes);

struct test_campaign {
    struct output output;
    struct queue queue;
    struct findings findings;
};

/* Has the output folder "out". */
struct output_config config_with_input(const char *input);

void test_campaign_open(struct test_campaign *campaign, struct output_config config);
void test_campaign_open_empty(struct test_campaign *campaign);
void test_campaign_close(struct test_campaign *campaign);

/* Adds the text to the queue as a havoc find from entry 0. */
struct entry *add_text(struct queue *queue, const char *text);

/* Adds an entry of that many bytes that has no file, which is quicker. */
struct entry *add_fileless(struct queue *queue, size_t size);

#endif
