#include "corpus/sync.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/time_share.h"
#include "config.h"
#include "corpus/peer.h"
#include "corpus/watcher.h"

/* The share of the time for listing peers whose change no hint explains, and an advance so that the
 * first few listings never wait. */
#define SYNC_URGENT_TIME_PERCENT 4
#define SYNC_URGENT_ADVANCE_NS   NS_PER_SECOND

/* Listing a peer whose hints seem complete is only a safety net, so it is rare and gets little
 * time. */
#define SYNC_ROUTINE_SECONDS      600u
#define SYNC_ROUTINE_TIME_PERCENT 0.2

struct sync {
    const struct queue *queue;
    struct peer *peers;
    size_t count;
    size_t capacity;
    size_t current; /* no peer before this one has files waiting */
    uint8_t *input; /* of the last import */

    struct hash_set siblings; /* by name */
    struct watcher watcher;

    uint64_t opened_ns;
    struct time_share listings[LISTING_FIRST]; /* of real time, by need; a peer's first is free */
    size_t next_listed;                        /* the peers take turns at what time there is */
};

static void add_peer(struct sync *sync, const char *name, char *folder, bool is_foreign)
{
    sync->peers = memory_grow(sync->peers, &sync->capacity, sync->count + 1, sizeof *sync->peers);
    sync->peers[sync->count++] = peer_open(name, folder, is_foreign, sync->queue->output);
}

static void add_foreign_folder(struct sync *sync, const char *folder)
{
    if (!path_is_folder(folder))
        log_warning("The -F folder %s is not there yet", folder);
    char *resolved = realpath(folder, NULL);
    const char *name = path_name(resolved ? resolved : folder);
    add_peer(sync, *name ? name : "foreign", text_copy(folder), true);
    free(resolved);
}

struct sync *sync_open(const struct queue *queue, const char *const *foreign_folders,
                       size_t foreign_count)
{
    struct sync *sync = memory_alloc(1, sizeof *sync);
    sync->queue = queue;
    sync->opened_ns = clock_now_ns();
    sync->listings[LISTING_ROUTINE].percent = SYNC_ROUTINE_TIME_PERCENT;
    sync->listings[LISTING_URGENT].percent = SYNC_URGENT_TIME_PERCENT;
    sync->listings[LISTING_URGENT].advance_ns = SYNC_URGENT_ADVANCE_NS;
    for (size_t i = 0; i < foreign_count; i++)
        add_foreign_folder(sync, foreign_folders[i]);
    return sync;
}

void sync_close(struct sync *sync)
{
    if (!sync)
        return;
    for (size_t i = 0; i < sync->count; i++)
        peer_close(&sync->peers[i]);
    hash_set_free(&sync->siblings);
    watcher_close(&sync->watcher);
    free(sync->peers);
    free(sync->input);
    free(sync);
}

static void find_siblings(struct sync *sync)
{
    const struct output_config *config = &sync->queue->output->config;
    struct name_list list;
    struct error ignored;
    folder_list(config->folder, &list, &ignored);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.names[i];
        uint64_t hash = hash_bytes(name, strlen(name));
        if (name[0] == '.' || hash_set_has(&sync->siblings, hash))
            continue;
        char *queue = text_format("%s/%s/queue", config->folder, name);
        bool is_instance = path_is_folder(queue);
        if (is_instance)
            hash_set_add(&sync->siblings, hash);
        if (is_instance && strcmp(name, config->instance) != 0)
            add_peer(sync, name, queue, false);
        else
            free(queue);
    }
    name_list_free(&list);
}

static void note_arrival(void *context, size_t peer, const char *name)
{
    struct sync *sync = context;
    name_list_add(&sync->peers[peer].hints, name);
}

static bool is_name(const char *text, size_t length, const char *name)
{
    return strncmp(text, name, length) == 0 && name[length] == '\0';
}

/* Every instance passes on what it imports. Reading all those copies would cost each find the
 * square of the number of instances, so one is passed over if we have seen its source get that far.
 */
static bool is_relayed(const void *context, const char *name)
{
    const struct sync *sync = context;
    size_t length;
    uint32_t id;
    const char *source = name_read_peer(name, &length, &id);
    if (!source)
        return false;
    if (is_name(source, length, sync->queue->output->config.instance))
        return id < sync->queue->next_id;
    for (size_t i = 0; i < sync->count; i++)
        if (!sync->peers[i].is_foreign && is_name(source, length, sync->peers[i].name))
            return id < sync->peers[i].cursor;
    return false;
}

static bool can_afford_listing(const struct sync *sync, const struct peer *peer, uint64_t now_ns)
{
    bool is_stale = now_ns - peer->listed_ns > SYNC_ROUTINE_SECONDS * NS_PER_SECOND;
    if (peer->need == LISTING_URGENT || (peer->need == LISTING_ROUTINE && is_stale))
        return time_share_allows(&sync->listings[peer->need], now_ns - sync->opened_ns);
    return peer->need == LISTING_FIRST;
}

static void list_peers(struct sync *sync)
{
    size_t first = sync->next_listed;
    for (size_t step = 0; step < sync->count; step++) {
        size_t index = (first + step) % sync->count;
        struct peer *peer = &sync->peers[index];
        enum listing_need need = peer->need;
        uint64_t started_ns = clock_now_ns();
        if (stop_requested() || !can_afford_listing(sync, peer, started_ns))
            continue;

        /* Before the listing, so that no file falls between the two. The folder may be a new one.
         */
        peer->is_watched = watcher_add(&sync->watcher, peer->folder, index);
        peer_list(peer);
        if (need != LISTING_FIRST) {
            sync->listings[need].spent_ns += clock_now_ns() - started_ns;
            sync->next_listed = index + 1;
        }
    }
}

void sync_scan(struct sync *sync)
{
    if (sync->queue->output->config.instance)
        find_siblings(sync);
    bool heard_all = watcher_read(&sync->watcher, note_arrival, sync);
    for (size_t i = 0; i < sync->count; i++) {
        struct peer *peer = &sync->peers[i];
        peer_follow_hints(peer, is_relayed, sync);
        if (!heard_all && peer->need == LISTING_ROUTINE)
            peer->need = LISTING_URGENT;
    }
    list_peers(sync);
    sync->current = 0;
}

static bool read_import(struct sync *sync, const struct peer *peer, const char *name,
                        struct import *import)
{
    char *path = path_join(peer->folder, name);
    struct error ignored;
    size_t size;
    free(sync->input);
    sync->input = file_read(path, INPUT_MAX_BYTES, &size, &ignored);
    free(path);
    if (!sync->input || size == 0 || queue_has_content(sync->queue, sync->input, size))
        return false;

    uint32_t id;
    *import = (struct import){
        .input = sync->input,
        .size = size,
        .origin = { .peer = peer->name, .source = name_read_id(name, &id) ? id : 0 },
    };
    return true;
}

bool sync_next(struct sync *sync, struct import *import)
{
    for (; sync->current < sync->count; sync->current++) {
        struct peer *peer = &sync->peers[sync->current];
        for (const char *name; (name = peer_take(peer));) {
            if (read_import(sync, peer, name, import))
                return true;
        }
    }
    return false;
}

bool sync_commit(struct sync *sync, struct error *err)
{
    for (size_t i = 0; i < sync->count; i++) {
        if (!peer_save_cursor(&sync->peers[i], sync->queue->output, err))
            return false;
    }
    return true;
}
