#include "corpus/watcher.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/memory.h"

bool watcher_add(struct watcher *watcher, const char *folder, size_t owner)
{
    if (!watcher->is_open) {
        watcher->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        watcher->is_open = watcher->fd >= 0;
    }
    int watch = inotify_add_watch(watcher->fd, folder, IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO);
    if (watch < 0)
        return false;
    watcher->owners = memory_grow(watcher->owners, &watcher->owner_capacity, (size_t)watch + 1,
                                  sizeof *watcher->owners);
    watcher->owners[watch] = owner;
    return true;
}

bool watcher_read(struct watcher *watcher, arrival_handler *handle, void *context)
{
    bool is_complete = true;
    _Alignas(struct inotify_event) char events[16 << 10];
    for (ssize_t size; watcher->is_open && (size = read(watcher->fd, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            at += sizeof *event + event->len;
            is_complete &= !(event->mask & IN_Q_OVERFLOW);
            if (event->len > 0 && (size_t)event->wd < watcher->owner_capacity)
                handle(context, watcher->owners[event->wd], event->name);
        }
    }
    return is_complete;
}

void watcher_close(struct watcher *watcher)
{
    if (watcher->is_open)
        close(watcher->fd);
    free(watcher->owners);
    *watcher = (struct watcher){ 0 };
}
