#include "corpus/peer.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "corpus/layout.h"
#include "corpus/names.h"

/* A folder can change again without its time changing, within the file system's resolution. The
 * coarsest in use is two seconds. */
#define SYNC_SETTLE_SECONDS 2u

/* A peer's file that has not been written for this long is taken to be complete. */
#define SYNC_COMPLETE_SECONDS 60u

/* The most files of one peer that are looked for at each scan: hinted at, but not there yet. */
#define SYNC_AWAITED_FILES 256u

static uint64_t ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* By the clock that files get their times from, which lags the precise one. */
static uint64_t file_time_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return ns_of(now);
}

/* Changes when the file is written or replaced, but not when it gains a link. */
static uint64_t file_stamp(const char *path, const struct stat *status)
{
    uint64_t parts[] = { hash_bytes(path, strlen(path)), (uint64_t)status->st_size,
                         ns_of(status->st_mtim) };
    return hash_bytes(parts, sizeof parts);
}

/* AFL's cursor is four bytes: the next id wanted. We give the file the time of the scan too. */
static void load_cursor(struct peer *peer, const struct output *output)
{
    char *path = output_path(output, ".synced/%s", peer->name);
    struct error ignored;
    struct stat status;
    size_t size;
    uint8_t *bytes = file_read(path, sizeof peer->cursor, &size, &ignored);
    if (bytes && size == sizeof peer->cursor && stat(path, &status) == 0) {
        memcpy(&peer->cursor, bytes, size);
        peer->cursor_ns = ns_of(status.st_mtim);
    }
    free(bytes);
    free(path);
}

bool peer_save_cursor(struct peer *peer, const struct output *output, struct error *err)
{
    if (peer->is_foreign || !peer->cursor_unsaved || peer->taken < peer->waiting.count)
        return true;
    char *place = path_join(".synced", peer->name);
    char *path = path_join(output->path, place);
    bool saved = output_write(output, place, &peer->cursor, sizeof peer->cursor, err);
    if (saved) {
        struct timespec time = timespec_from_ns(peer->cursor_ns);
        utimensat(AT_FDCWD, path, (struct timespec[]){ time, time }, 0);
        peer->cursor_unsaved = false;
    }
    free(path);
    free(place);
    return saved;
}

struct peer peer_open(const char *name, char *folder, bool is_foreign, const struct output *output)
{
    struct peer peer = {
        .name = text_copy(name), .folder = folder, .is_foreign = is_foreign, .need = LISTING_FIRST
    };
    if (!is_foreign) {
        peer.journal_path = text_format("%s/%s/" JOURNAL_FILE, output->config.folder, name);
        load_cursor(&peer, output);
    }
    return peer;
}

void peer_close(struct peer *peer)
{
    free(peer->name);
    free(peer->folder);
    free(peer->newest_path);
    name_list_free(&peer->waiting);
    hash_set_free(&peer->known);
    free(peer->journal_path);
    name_list_free(&peer->hints);
    hash_set_free(&peer->complete);
}

/* A peer that writes in place may have been half-way through its newest file. Finishing that does
 * not change the folder. */
static bool newest_has_changed(const struct peer *peer)
{
    struct stat status;
    return peer->newest_path && (stat(peer->newest_path, &status) != 0 ||
                                 file_stamp(peer->newest_path, &status) != peer->newest_stamp);
}

/* Every AFL makes queue/.state anew when it starts from nothing, and then leaves it alone. */
static void notice_restart(struct peer *peer)
{
    char *path = path_join(peer->folder, ".state");
    struct stat status;
    uint64_t stamp = stat(path, &status) == 0 ? ns_of(status.st_ctim) : 0;
    if (stamp != peer->start_stamp)
        hash_set_free(&peer->complete);
    peer->start_stamp = stamp;
    free(path);
}

struct scan {
    uint64_t now_ns;
    bool is_first;
    uint32_t next_id;
    uint64_t newest_ns;
    struct name_list fresh;
};

static bool is_older(const struct stat *status, unsigned seconds, const struct scan *scan)
{
    return ns_of(status->st_mtim) + seconds * NS_PER_SECOND < scan->now_ns;
}

static void note_file(struct peer *peer, struct scan *scan, const char *path, uint32_t id,
                      const struct stat *status)
{
    uint64_t stamp = file_stamp(path, status);
    if (ns_of(status->st_mtim) >= scan->newest_ns) {
        scan->newest_ns = ns_of(status->st_mtim);
        free(peer->newest_path);
        peer->newest_path = text_copy(path);
        peer->newest_stamp = stamp;
    }
    if (status->st_size == 0 || status->st_size > INPUT_MAX_BYTES ||
        hash_set_has(&peer->known, stamp))
        return;

    hash_set_add(&peer->known, stamp);
    /* The change time, since a copy that arrives late may keep its old modification time. */
    bool was_run_before_resume =
        scan->is_first && id < peer->cursor && ns_of(status->st_ctim) < peer->cursor_ns;
    if (!was_run_before_resume)
        name_list_add(&scan->fresh, path_name(path));
}

static bool read_name(const struct peer *peer, const char *name, uint32_t *id)
{
    *id = 0;
    return !strchr(name, '/') && (peer->is_foreign ? name[0] != '.' : name_read_id(name, id));
}

/* False if it is not there. */
static bool examine(struct peer *peer, struct scan *scan, const char *name, uint32_t id)
{
    char *path = path_join(peer->folder, name);
    struct stat status;
    bool is_there = stat(path, &status) == 0;
    if (is_there && S_ISREG(status.st_mode)) {
        note_file(peer, scan, path, id, &status);
        if (peer->start_stamp && status.st_size > 0 &&
            is_older(&status, SYNC_COMPLETE_SECONDS, scan))
            hash_set_add(&peer->complete, hash_bytes(name, strlen(name)));
    }
    free(path);
    return is_there;
}

static void finish_scan(struct peer *peer, struct scan *scan)
{
    name_list_sort(&scan->fresh);
    for (size_t i = 0; i < scan->fresh.count; i++)
        name_list_add(&peer->waiting, scan->fresh.names[i]);
    peer->cursor_unsaved |= scan->fresh.count > 0 || peer->cursor != scan->next_id;
    peer->cursor = scan->next_id;
    name_list_free(&scan->fresh);
}

/* Returns how many of them named an input. Those whose file is yet to arrive stay for the next
 * time. */
static size_t take_hints(struct peer *peer, struct scan *scan, hint_filter *is_relayed,
                         const void *context)
{
    struct name_list hints = peer->hints;
    size_t count = 0;
    peer->hints = (struct name_list){ 0 };
    for (size_t i = 0; i < hints.count; i++) {
        const char *name = hints.names[i];
        uint32_t id;
        if (!read_name(peer, name, &id))
            continue;
        if (!peer->is_foreign && is_relayed(context, name)) {
            hash_set_add(&peer->complete, hash_bytes(name, strlen(name)));
        } else if (!examine(peer, scan, name, id)) {
            if (peer->hints.count < SYNC_AWAITED_FILES)
                name_list_add(&peer->hints, name);
            continue;
        }
        count++;
        scan->next_id = MAX(scan->next_id, id + 1);
    }
    name_list_free(&hints);
    finish_scan(peer, scan);
    return count;
}

static enum listing_need judge_need(struct peer *peer, const struct scan *scan, bool had_hints)
{
    struct stat status;
    if (stat(peer->folder, &status) != 0)
        return LISTING_NONE;
    bool has_changed = ns_of(status.st_ctim) != peer->folder_stamp || newest_has_changed(peer);
    bool may_have_changed = !peer->settled;
    peer->folder_stamp = ns_of(status.st_ctim);
    peer->settled = is_older(&status, SYNC_SETTLE_SECONDS, scan);

    if (has_changed)
        return had_hints ? LISTING_ROUTINE : LISTING_URGENT;
    if (may_have_changed)
        return peer->is_watched || peer->journal.edition ? LISTING_ROUTINE : LISTING_URGENT;
    return LISTING_NONE;
}

void peer_follow_hints(struct peer *peer, hint_filter *is_relayed, const void *context)
{
    if (peer->journal_path && !journal_read(&peer->journal, peer->journal_path, &peer->hints))
        peer->need = MAX(peer->need, LISTING_URGENT);
    struct scan scan = { .now_ns = file_time_now_ns(), .next_id = peer->cursor };
    bool had_hints = take_hints(peer, &scan, is_relayed, context) > 0;
    enum listing_need need = judge_need(peer, &scan, had_hints);
    peer->need = MAX(peer->need, need);
}

/* Not by folder_list: copying and sorting the old names would double the cost. */
void peer_list(struct peer *peer)
{
    struct scan scan = { .now_ns = file_time_now_ns(), .is_first = peer->need == LISTING_FIRST };
    DIR *folder = opendir(peer->folder);
    if (!folder)
        return;
    notice_restart(peer);
    name_list_free(&peer->hints);
    free(peer->newest_path);
    peer->newest_path = NULL;

    for (const struct dirent *item; (item = readdir(folder));) {
        uint32_t id;
        if (!read_name(peer, item->d_name, &id))
            continue;
        scan.next_id = MAX(scan.next_id, id + 1);
        if (!hash_set_has(&peer->complete, hash_bytes(item->d_name, strlen(item->d_name))))
            examine(peer, &scan, item->d_name, id);
    }
    closedir(folder);

    finish_scan(peer, &scan);
    peer->cursor_ns = scan.now_ns;
    peer->listed_ns = clock_now_ns();
    peer->need = LISTING_NONE;
}

const char *peer_take(struct peer *peer)
{
    if (peer->taken < peer->waiting.count)
        return peer->waiting.names[peer->taken++];
    name_list_free(&peer->waiting);
    peer->taken = 0;
    return NULL;
}
