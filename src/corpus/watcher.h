/* Hears from the kernel of files that arrive in folders, whoever writes them. It hears nothing of
 * other machines' writes to a shared file system, and may be refused altogether. */
#ifndef MOBFUZZ_CORPUS_WATCHER_H
#define MOBFUZZ_CORPUS_WATCHER_H

#include <stdbool.h>
#include <stddef.h>

/* All zero watches nothing. */
struct watcher {
    bool is_open;
    int fd;
    size_t *owners; /* by the kernel's number for a watch */
    size_t owner_capacity;
};

/* The owner is the caller's number for the folder. Adding a folder again does no harm. */
bool watcher_add(struct watcher *watcher, const char *folder, size_t owner);

typedef void arrival_handler(void *context, size_t owner, const char *name);

/* Reports what has arrived since the last call. False if some of it was lost. */
bool watcher_read(struct watcher *watcher, arrival_handler *handle, void *context);

void watcher_close(struct watcher *watcher);

#endif
