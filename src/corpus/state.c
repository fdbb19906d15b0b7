#include "corpus/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "corpus/layout.h"

/* The file is this header and then the sections. A section is its name with a NUL, a 64-bit size,
 * and that many bytes. */
struct header {
    char signature[16];
    uint64_t checksum; /* of all that follows */
};

static struct header header_for(const uint8_t *sections, size_t size)
{
    struct header header = { .checksum = hash_bytes(sections, size) };
    memcpy(header.signature, "MobFuzz state 1\n", sizeof header.signature);
    return header;
}

static void append(struct state *state, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    state->bytes = memory_grow(state->bytes, &state->capacity, state->size + size, 1);
    memcpy(state->bytes + state->size, bytes, size);
    state->size += size;
}

void state_put(struct state *state, const char *name, const void *bytes, size_t size)
{
    uint64_t stored_size = size;
    append(state, name, strlen(name) + 1);
    append(state, &stored_size, sizeof stored_size);
    append(state, bytes, size);
}

const void *state_find(const struct state *state, const char *name, size_t *size)
{
    for (size_t at = 0; at < state->size;) {
        const char *section_name = (const char *)state->bytes + at;
        uint64_t stored_size;
        at += strnlen(section_name, state->size - at) + 1 + sizeof stored_size;
        if (at > state->size)
            return NULL;
        memcpy(&stored_size, state->bytes + at - sizeof stored_size, sizeof stored_size);
        if (stored_size > state->size - at)
            return NULL;
        if (strcmp(section_name, name) == 0) {
            *size = stored_size;
            return state->bytes + at;
        }
        at += stored_size;
    }
    return NULL;
}

bool state_get(const struct state *state, const char *name, void *bytes, size_t size)
{
    size_t stored_size;
    const void *stored = state_find(state, name, &stored_size);
    if (!stored || stored_size != size)
        return false;
    memcpy(bytes, stored, size);
    return true;
}

bool state_save(const struct state *state, const struct output *output, struct error *err)
{
    struct header header = header_for(state->bytes, state->size);
    struct state file = { 0 };
    append(&file, &header, sizeof header);
    append(&file, state->bytes, state->size);
    bool written = output_write(output, STATE_FILE, file.bytes, file.size, err);
    state_free(&file);
    return written;
}

static bool is_intact(const uint8_t *file, size_t size)
{
    if (size < sizeof(struct header))
        return false;
    struct header expected = header_for(file + sizeof expected, size - sizeof expected);
    return memcmp(file, &expected, sizeof expected) == 0;
}

void state_load(struct state *state, const struct output *output)
{
    *state = (struct state){ 0 };
    if (!output->resumed_folder)
        return;

    char *path = path_join(output->resumed_folder, STATE_FILE);
    struct error err;
    size_t size;
    uint8_t *file = file_read(path, STATE_FILE_MAX_BYTES, &size, &err);
    if (file && is_intact(file, size))
        append(state, file + sizeof(struct header), size - sizeof(struct header));
    else if (path_exists(path))
        log_warning("Resuming from the queue alone, without %s: %s", path,
                    file ? "it is damaged, or from another version" : err.cause);
    free(file);
    free(path);
}

void state_free(struct state *state)
{
    free(state->bytes);
    *state = (struct state){ 0 };
}
