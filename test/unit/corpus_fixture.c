#include "test/unit/corpus_fixture.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "corpus/seeds.h"

int scratch_enter(void **state)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = path_join(temporary ? temporary : "/tmp", "mobfuzz-test-XXXXXX");
    *state = folder;
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    log_use_stream(fopen("log", "w"));
    struct error err;
    assert_true(folder_create("here", &err));
    return chdir("here");
}

int scratch_leave(void **state)
{
    limit_file_size(SIZE_MAX);
    fclose(log_stream());
    log_use_stream(stderr);
    int result = chdir("/");
    folder_empty(*state);
    result |= rmdir(*state);
    free(*state);
    return result;
}

void put_text(const char *path, const char *text)
{
    struct error err;
    char *parent = path_parent(path);
    assert_true(folder_create(parent, &err));
    free(parent);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static char *read_text(const char *path)
{
    struct error err;
    size_t size;
    char *text = (char *)file_read(path, SIZE_MAX, &size, &err);
    return text ? text : text_copy(err.cause);
}

void assert_text(const char *path, const char *expected)
{
    char *text = read_text(path);
    assert_string_equal(text, expected);
    free(text);
}

void assert_logged(const char *phrase)
{
    fflush(log_stream());
    char *log = read_text("../log");
    if (!strstr(log, phrase))
        fail_msg("'%s' is not in the log:\n%s", phrase, log);
    free(log);
}

void assert_listing(const char *folder, const char *expected)
{
    struct error err;
    struct name_list list;
    assert_true(folder_list(folder, &list, &err));
    char *joined = text_copy("");
    for (size_t i = 0; i < list.count; i++) {
        if (list.names[i][0] == '.')
            continue;
        char *longer = text_format("%s%s%s", joined, *joined ? " " : "", list.names[i]);
        free(joined);
        joined = longer;
    }
    assert_string_equal(joined, expected);
    free(joined);
    name_list_free(&list);
}

void limit_file_size(size_t bytes)
{
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = bytes == SIZE_MAX ? limit.rlim_max : bytes;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

struct run_result run_with(struct trace edges, uint64_t work, uint64_t stack_bytes,
                           uint64_t cmp_bytes)
{
    return (struct run_result){
        .has_trace = true,
        .edges = edges,
        .counters = { [COUNTER_WORK] = work,
                      [COUNTER_STACK_BYTES] = stack_bytes,
                      [COUNTER_CMP_BYTES] = cmp_bytes },
    };
}

struct output_config config_with_input(const char *input)
{
    static char *const argv[] = { "afl-fuzz", "-T", "two\nlines", "--", "./target", "@@", NULL };
    return (struct output_config){
        .input = input, .folder = "out", .fuzzer_argv = argv, .target_argv = &argv[4]
    };
}

void test_campaign_open(struct test_campaign *campaign, struct output_config config)
{
    struct error err;
    if (!output_open(&campaign->output, &config, &err))
        fail_msg("%s", err.cause);
    queue_init(&campaign->queue, &campaign->output);
    if (!seeds_load(&campaign->queue, NULL, &err) ||
        !findings_open(&campaign->findings, &campaign->output, &err))
        fail_msg("%s", err.cause);
}

void test_campaign_open_empty(struct test_campaign *campaign)
{
    struct error err;
    assert_true(folder_create("nothing", &err));
    test_campaign_open(campaign, config_with_input("nothing"));
}

void test_campaign_close(struct test_campaign *campaign)
{
    findings_close(&campaign->findings);
    queue_free(&campaign->queue);
    output_close(&campaign->output);
}

struct entry *add_text(struct queue *queue, const char *text)
{
    struct error err;
    struct entry *entry;
    assert_true(queue_add_find(queue, (const uint8_t *)text, strlen(text),
                               &(struct origin){ .op = "havoc" }, (struct novelty){ 0 }, &entry,
                               &err));
    return entry;
}

struct entry *add_fileless(struct queue *queue, size_t size)
{
    return queue_adopt(queue, text_copy(""), queue->next_id, memory_alloc(size, 1), size);
}
