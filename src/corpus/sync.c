#include "corpus/sync.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "corpus/peer.h"

struct sync {
    const struct queue *queue;
    struct peer *peers;
    size_t count;
    size_t capacity;
    size_t current; /* no peer before this one has files waiting */
    uint8_t *input; /* of the last import */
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
    free(sync->peers);
    free(sync->input);
    free(sync);
}

static bool knows_sibling(const struct sync *sync, const char *name)
{
    for (size_t i = 0; i < sync->count; i++) {
        if (!sync->peers[i].is_foreign && strcmp(sync->peers[i].name, name) == 0)
            return true;
    }
    return false;
}

static void find_siblings(struct sync *sync)
{
    const struct output_config *config = &sync->queue->output->config;
    struct name_list list;
    struct error ignored;
    folder_list(config->folder, &list, &ignored);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.names[i];
        if (name[0] != '.' && strcmp(name, config->instance) != 0 && !knows_sibling(sync, name))
            add_peer(sync, name, text_format("%s/%s/queue", config->folder, name), false);
    }
    name_list_free(&list);
}

void sync_scan(struct sync *sync)
{
    if (sync->queue->output->config.instance)
        find_siblings(sync);
    for (size_t i = 0; i < sync->count; i++)
        peer_scan(&sync->peers[i]);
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
