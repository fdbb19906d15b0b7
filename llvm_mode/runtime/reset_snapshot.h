/* The memory that a run can write, and what it held when the fork server started. */
#ifndef MOBFUZZ_RUNTIME_RESET_SNAPSHOT_H
#define MOBFUZZ_RUNTIME_RESET_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "llvm_mode/runtime/reset_pagemap.h"
#include "protocol/channel.h"

#define SNAPSHOT_MAX_REGIONS 4096

struct regions {
    size_t count;
    struct range list[SNAPSHOT_MAX_REGIONS]; /* ascending, and none touches the next */
};

/* Copies of some pages, by ascending address. */
struct image {
    size_t count;
    uintptr_t *addresses;
    uint8_t *pages;
};

struct snapshot {
    struct regions writable; /* private ones only: a fork shares the others too */
    struct regions of_files; /* those of them that are not anonymous */
    struct regions of_code;  /* those of them that can be executed */
    struct regions reserved; /* anonymous and inaccessible: room that an allocator maps later */
    struct range deep_stack; /* the stack below its part in writable */
    struct image image;      /* a writable page that is not here held zeroes */
};

/* The snapshot lives in shared memory, which a fork does not copy and a reset does not touch. */
struct snapshot *snapshot_take(enum obstacle *obstacle);

bool regions_contain(const struct regions *regions, struct range range);
bool regions_overlap(const struct regions *regions, struct range range);

/* Copies the pages in the snapshot's writable regions that this process has written itself. */
bool image_of_own_pages(struct image *image, const struct snapshot *snapshot, int pagemap);

/* The index of the first page at or above the address; count if there is none. */
size_t image_search(const struct image *image, uintptr_t address);

#endif
