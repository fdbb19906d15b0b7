#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"
#include "corpus/peer.h"
#include "corpus/sync.h"
#include "test/unit/corpus_fixture.h"

struct instance {
    struct test_campaign campaign;
    struct sync *sync;
};

/* Runs as out/me, with the -F folder "foreign". */
static void start(struct instance *instance, const char *input)
{
    struct output_config config = config_with_input(input);
    config.instance = "me";
    put_text("in/a", "seed");
    test_campaign_open(&instance->campaign, config);
    instance->sync = sync_open(&instance->campaign.queue, (const char *[]){ "foreign" }, 1);
}

static void stop(struct instance *instance)
{
    sync_close(instance->sync);
    test_campaign_close(&instance->campaign);
}

/* Each import is written as PEER:ID=TEXT and a space. */
static void assert_imports(struct instance *instance, const char *expected)
{
    char imports[256] = "";
    struct error err;
    sync_scan(instance->sync);
    for (struct import import; sync_next(instance->sync, &import);) {
        size_t used = strlen(imports);
        snprintf(imports + used, sizeof imports - used, "%s:%u=%.*s ", import.origin.peer,
                 import.origin.source, (int)import.size, import.input);
    }
    assert_true(sync_commit(instance->sync, &err));
    assert_string_equal(imports, expected);
}

static void assert_cursor(const char *path, uint32_t expected)
{
    struct error err;
    size_t size;
    uint8_t *cursor = file_read(path, sizeof expected, &size, &err);
    assert_int_equal(size, sizeof expected);
    assert_memory_equal(cursor, &expected, size);
    free(cursor);
}

static void set_time(const char *path, time_t seconds)
{
    struct timespec times[] = { { .tv_sec = seconds }, { .tv_sec = seconds } };
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void test_each_new_file_of_each_peer_comes_once(void **state)
{
    (void)state;
    struct instance me;
    start(&me, "in");
    put_text("out/one/queue/id:000000,orig:a", "seed");
    put_text("out/one/queue/id:000001,src:000000,time:5,execs:9,op:havoc", "x");
    put_text("out/one/queue/notes", "not an entry");
    put_text("out/.hidden/queue/id:000000", "not a peer");
    put_text("out/me/queue/id:000007", "our own");
    put_text("out/stray file", "not a peer");
    assert_imports(&me, "one:1=x ");
    assert_imports(&me, "");
    assert_listing("out/me/.synced", "one");
    assert_cursor("out/me/.synced/one", 2);

    put_text("out/two/queue/id:000000", "y");
    put_text("foreign/any name", "z");
    assert_imports(&me, "foreign:0=z two:0=y ");
    stop(&me);
}

static void test_gaps_late_files_and_a_restart_lose_nothing(void **state)
{
    (void)state;
    struct instance me;
    start(&me, "in");
    put_text("out/p/queue/id:000005", "early");
    assert_imports(&me, "p:5=early ");
    put_text("out/p/queue/id:000002", "late");
    assert_imports(&me, "p:2=late ");
    assert_cursor("out/me/.synced/p", 6);

    assert_int_equal(unlink("out/p/queue/id:000005") | unlink("out/p/queue/id:000002"), 0);
    put_text("out/p/queue/id:000002", "again");
    assert_imports(&me, "p:2=again ");
    stop(&me);
}

static void test_a_file_seen_half_written_comes_again_when_it_is_whole(void **state)
{
    (void)state;
    struct instance me;
    start(&me, "in");
    put_text("out/p/queue/id:000000", "");
    set_time("out/p/queue", 1000);
    assert_imports(&me, "");
    put_text("out/p/queue/id:000000", "ha");
    assert_imports(&me, "p:0=ha ");
    put_text("out/p/queue/id:000000", "half");
    assert_imports(&me, "p:0=half ");
    stop(&me);
}

static void test_a_renumbered_or_remade_queue_is_read_again(void **state)
{
    (void)state;
    struct instance me;
    start(&me, "in");
    put_text("out/p/queue/id:000007", "a");
    assert_imports(&me, "p:7=a ");
    assert_int_equal(rename("out/p/queue/id:000007", "out/p/queue/id:000000"), 0);
    assert_imports(&me, "p:0=a ");

    assert_int_equal(rename("out/p", "gone"), 0);
    assert_imports(&me, "");
    put_text("out/p/queue/id:000000", "anew");
    assert_imports(&me, "p:0=anew ");
    put_text("out/p/queue/id:000001", "more");
    assert_imports(&me, "p:1=more ");
    stop(&me);
}

static void test_a_siblings_copy_of_a_find_is_not_read_but_a_strangers_is(void **state)
{
    (void)state;
    struct instance me;
    start(&me, "in");
    put_text("out/p/queue/id:000000", "a");
    put_text("out/q/queue/id:000000", "b");
    assert_imports(&me, "p:0=a q:0=b ");
    put_text("out/p/queue/id:000001,sync:q,src:000000", "b");
    put_text("out/p/queue/id:000002,sync:me,src:000000", "mine");
    put_text("out/p/queue/id:000003,sync:elsewhere,src:000000", "c");
    put_text("out/p/queue/id:000004,sync:q,src:000001", "never seen in q");
    assert_imports(&me, "p:3=c p:4=never seen in q ");
    stop(&me);
}

static void assert_journal_gives(struct journal_reader *reader, bool continues, const char *last)
{
    struct name_list names = { 0 };
    assert_int_equal(journal_read(reader, "out/me/.journal", &names), continues);
    assert_string_equal(names.count > 0 ? names.names[names.count - 1] : "", last);
    name_list_free(&names);
}

static void test_a_journal_gives_each_whole_name_once_and_tells_of_a_restart(void **state)
{
    (void)state;
    struct instance me;
    struct journal_reader reader = { 0 };
    start(&me, "in");
    assert_journal_gives(&reader, true, "");
    queue_begin_journal(&me.campaign.queue);
    assert_journal_gives(&reader, false, "");

    for (unsigned i = 0; i < 5000; i++)
        journal_add(&me.campaign.queue.journal, "id:000000,one of more than a block holds");
    const struct entry *find = add_text(&me.campaign.queue, "find");
    assert_journal_gives(&reader, true, find->name);
    assert_true(file_write_all(me.campaign.queue.journal.fd, "id:00", 5));
    assert_journal_gives(&reader, true, "");
    journal_add(&me.campaign.queue.journal, "0002");
    assert_journal_gives(&reader, true, "id:000002");

    journal_close(&me.campaign.queue.journal);
    queue_begin_journal(&me.campaign.queue);
    assert_journal_gives(&reader, false, "");
    stop(&me);
}

static bool relays_nothing(const void *context, const char *name)
{
    (void)context;
    (void)name;
    return false;
}

static void test_a_peer_whose_hints_explain_its_changes_is_not_listed(void **state)
{
    (void)state;
    struct instance me;
    start(&me, "in");
    put_text("out/p/.journal", "MobFuzz journal 1 0000000000000001\n");
    put_text("out/p/queue/id:000000", "a");
    struct peer peer = peer_open("p", text_copy("out/p/queue"), false, &me.campaign.output);
    peer_follow_hints(&peer, relays_nothing, NULL);
    peer_list(&peer);
    assert_string_equal(peer_take(&peer), "id:000000");

    put_text("out/p/queue/id:000001", "b");
    put_text("out/p/.journal", "MobFuzz journal 1 0000000000000001\nid:000001\nid:000002,x/../y\n");
    peer_follow_hints(&peer, relays_nothing, NULL);
    assert_string_equal(peer_take(&peer), "id:000001");
    assert_null(peer_take(&peer));
    assert_int_equal(peer.need, LISTING_ROUTINE);

    /* A change shows once the file system's clock has moved on. */
    put_text("out/p/queue/id:000003", "untold");
    while (peer.need != LISTING_URGENT) {
        set_time("out/p/queue", 1000);
        peer_follow_hints(&peer, relays_nothing, NULL);
    }
    peer_list(&peer);
    assert_string_equal(peer_take(&peer), "id:000003");
    peer_close(&peer);
    stop(&me);
}

static void test_a_resume_trusts_the_cursor_only_for_files_older_than_it(void **state)
{
    (void)state;
    struct instance me;
    struct error err;
    start(&me, "in");
    stop(&me);
    put_text("out/p/queue/id:000000", "a");
    put_text("out/p/queue/id:000001", "b");
    const time_t cursor_times[] = { time(NULL) + 100, 1000 };
    const char *const expected[] = { "p:1=b ", "p:0=a p:1=b " };
    for (size_t i = 0; i < 2; i++) {
        assert_true(file_write("out/me/.synced/p", &(uint32_t){ 1 }, sizeof(uint32_t), &err));
        set_time("out/me/.synced/p", cursor_times[i]);
        start(&me, "-");
        assert_imports(&me, expected[i]);
        stop(&me);
    }
}

static void test_an_interrupted_sync_saves_no_cursor_and_goes_on_later(void **state)
{
    (void)state;
    struct instance me;
    struct import import;
    struct error err;
    start(&me, "in");
    put_text("out/p/queue/id:000000", "a");
    put_text("out/p/queue/id:000001", "b");
    sync_scan(me.sync);
    assert_true(sync_next(me.sync, &import));
    assert_true(sync_commit(me.sync, &err));
    assert_listing("out/me/.synced", "");
    assert_imports(&me, "p:1=b ");
    stop(&me);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_each_new_file_of_each_peer_comes_once),
        scratch_test(test_gaps_late_files_and_a_restart_lose_nothing),
        scratch_test(test_a_file_seen_half_written_comes_again_when_it_is_whole),
        scratch_test(test_a_renumbered_or_remade_queue_is_read_again),
        scratch_test(test_a_siblings_copy_of_a_find_is_not_read_but_a_strangers_is),
        scratch_test(test_a_journal_gives_each_whole_name_once_and_tells_of_a_restart),
        scratch_test(test_a_peer_whose_hints_explain_its_changes_is_not_listed),
        scratch_test(test_a_resume_trusts_the_cursor_only_for_files_older_than_it),
        scratch_test(test_an_interrupted_sync_saves_no_cursor_and_goes_on_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
