#include "mutate/custom_mutator.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "mutate/shared_library.h"

/* How often a library's havoc mutation is applied if it does not say, as in AFL++. */
#define CUSTOM_HAVOC_PERCENT 6

/* AFL++ hands afl_custom_init its own state. Most libraries only store the pointer; a block of
 * zeros lets those that read a setting from it go on. */
#define STAND_IN_STATE_BYTES (4u << 20)

#define DESCRIPTION_MAX_CHARS 64

/* Ends a trim whose library never says that it is done. */
#define TRIM_MAX_CANDIDATES 65536

/* Each is afl_custom_ and its name, or NULL. */
struct hooks {
    void *(*init)(void *fuzzer_state, unsigned seed);
    void (*deinit)(void *state);
    unsigned (*fuzz_count)(void *state, const uint8_t *bytes, size_t size);
    size_t (*fuzz)(void *state, uint8_t *bytes, size_t size, uint8_t **mutant, uint8_t *source,
                   size_t source_size, size_t max_size);
    const char *(*describe)(void *state, size_t max_chars);
    size_t (*havoc_mutation)(void *state, uint8_t *bytes, size_t size, uint8_t **mutant,
                             size_t max_size);
    uint8_t (*havoc_mutation_probability)(void *state);
    size_t (*post_process)(void *state, uint8_t *bytes, size_t size, uint8_t **processed);
    uint8_t (*queue_get)(void *state, const char *path);
    uint8_t (*queue_new_entry)(void *state, const char *path, const char *parent_path);
    int32_t (*init_trim)(void *state, uint8_t *bytes, size_t size);
    size_t (*trim)(void *state, uint8_t **candidate);
    int32_t (*post_trim)(void *state, uint8_t behaves_the_same);
    void (*splice_optout)(void *state); /* says by being there that fuzz wants no splice source */
};

struct trimming {
    uint8_t *input; /* the library may keep a pointer to it */
    size_t size;
    int32_t step;
    int32_t steps;
    unsigned candidates;
};

struct custom_mutator {
    void *handle;
    struct hooks hooks;
    void *stand_in_state;
    void *state;
    uint8_t *copy; /* of a splice source, or of an input to post-process: a library may write to
                      either */
    struct trimming trimming;
    char description[DESCRIPTION_MAX_CHARS + 1];
};

static void *find_hook(void *handle, const char *name)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "afl_custom_%s", name);
    return dlsym(handle, symbol);
}

static struct hooks find_hooks(void *handle)
{
    return (struct hooks){
        .init = find_hook(handle, "init"),
        .deinit = find_hook(handle, "deinit"),
        .fuzz_count = find_hook(handle, "fuzz_count"),
        .fuzz = find_hook(handle, "fuzz"),
        .describe = find_hook(handle, "describe"),
        .havoc_mutation = find_hook(handle, "havoc_mutation"),
        .havoc_mutation_probability = find_hook(handle, "havoc_mutation_probability"),
        .post_process = find_hook(handle, "post_process"),
        .queue_get = find_hook(handle, "queue_get"),
        .queue_new_entry = find_hook(handle, "queue_new_entry"),
        .init_trim = find_hook(handle, "init_trim"),
        .trim = find_hook(handle, "trim"),
        .post_trim = find_hook(handle, "post_trim"),
        .splice_optout = find_hook(handle, "splice_optout"),
    };
}

static void warn_of_uncalled_hooks(const struct custom_mutator *library, const char *path)
{
    static const char *const uncalled[] = { "fuzz_send", "post_run", "introspection", "pre_save",
                                            "mutator" };
    for (size_t i = 0; i < COUNT_OF(uncalled); i++)
        if (find_hook(library->handle, uncalled[i]))
            log_warning("%s defines afl_custom_%s, which MobFuzz does not call.", path,
                        uncalled[i]);

    const struct hooks *hooks = &library->hooks;
    if ((hooks->init_trim || hooks->trim || hooks->post_trim) && !custom_mutator_can_trim(library))
        log_warning("%s will not trim: that takes afl_custom_init_trim, afl_custom_trim and "
                    "afl_custom_post_trim together.",
                    path);
}

static struct custom_mutator *open_library(const char *path, uint32_t seed, struct error *err)
{
    void *handle = shared_library_open(path, "afl_custom_init", err);
    if (!handle)
        return NULL;
    struct custom_mutator *library = memory_alloc(1, sizeof *library);
    library->handle = handle;
    library->hooks = find_hooks(handle);
    library->stand_in_state = memory_alloc(STAND_IN_STATE_BYTES, 1);
    library->copy = memory_alloc(INPUT_MAX_BYTES, 1);
    library->state = library->hooks.init(library->stand_in_state, seed);
    warn_of_uncalled_hooks(library, path);
    log_success("Loaded the custom mutator %s.", path);
    return library;
}

static bool open_each(struct custom_mutators *all, char *paths, const char *separators,
                      uint32_t seed, struct error *err)
{
    for (char *path; (path = strsep(&paths, separators));) {
        if (!*path)
            continue;
        all->libraries[all->count] = open_library(path, seed, err);
        if (!all->libraries[all->count])
            return false;
        all->count++;
    }
    return true;
}

bool custom_mutators_open(struct custom_mutators *all, const char *paths, uint32_t seed,
                          struct error *err)
{
    size_t most = strlen(paths) / 2 + 1;
    *all = (struct custom_mutators){ .libraries = memory_alloc(most, sizeof(void *)) };
    char *list = text_copy(paths);
    bool ok = true;
    /* A colon or a comma separates too, unless it is part of a file's name. */
    for (char *rest = list, *part; ok && (part = strsep(&rest, ";"));)
        ok = open_each(all, part, path_exists(part) ? "" : ":,", seed, err);
    free(list);
    if (!ok)
        custom_mutators_close(all);
    return ok;
}

void custom_mutators_close(struct custom_mutators *all)
{
    for (size_t i = 0; i < all->count; i++) {
        struct custom_mutator *library = all->libraries[i];
        if (library->hooks.deinit)
            library->hooks.deinit(library->state);
        dlclose(library->handle);
        free(library->trimming.input);
        free(library->copy);
        free(library->stand_in_state);
        free(library);
    }
    free(all->libraries);
    *all = (struct custom_mutators){ 0 };
}

bool custom_mutators_queue_get(const struct custom_mutators *all, const char *path)
{
    for (size_t i = 0; i < all->count; i++) {
        const struct custom_mutator *library = all->libraries[i];
        if (library->hooks.queue_get && !library->hooks.queue_get(library->state, path))
            return false;
    }
    return true;
}

bool custom_mutators_queue_new_entry(const struct custom_mutators *all, const char *path,
                                     const char *parent_path)
{
    bool changed = false;
    for (size_t i = 0; i < all->count; i++) {
        const struct custom_mutator *library = all->libraries[i];
        if (library->hooks.queue_new_entry)
            changed |= library->hooks.queue_new_entry(library->state, path, parent_path) != 0;
    }
    return changed;
}

/* Takes a library's mutant, which may lie in the input itself. False if it gave none. */
static bool adopt(struct input *input, const uint8_t *mutant, size_t size,
                  const struct mutator *mutator)
{
    if (!mutant || size == 0)
        return false;
    input_load(input, mutant, size, mutator);
    return true;
}

void custom_mutators_havoc(const struct custom_mutators *all, struct input *input,
                           const struct mutator *mutator)
{
    for (size_t i = 0; i < all->count; i++) {
        const struct hooks *hooks = &all->libraries[i]->hooks;
        void *state = all->libraries[i]->state;
        if (!hooks->havoc_mutation)
            continue;
        unsigned percent = hooks->havoc_mutation_probability
                               ? hooks->havoc_mutation_probability(state)
                               : CUSTOM_HAVOC_PERCENT;
        if (!rng_chance(mutator->rng, percent))
            continue;
        uint8_t *mutant = NULL;
        size_t size =
            hooks->havoc_mutation(state, input->bytes, input->size, &mutant, mutator->max_size);
        adopt(input, mutant, size, mutator);
    }
}

bool custom_mutators_post_process(const struct custom_mutators *all, const uint8_t **bytes,
                                  size_t *size)
{
    for (size_t i = 0; i < all->count; i++) {
        const struct custom_mutator *library = all->libraries[i];
        if (!library->hooks.post_process)
            continue;
        size_t length = MIN(*size, INPUT_MAX_BYTES);
        memmove(library->copy, *bytes, length);
        uint8_t *processed = NULL;
        length = library->hooks.post_process(library->state, library->copy, length, &processed);
        if (!processed || length == 0)
            return false;
        *bytes = processed;
        *size = MIN(length, INPUT_MAX_BYTES);
    }
    return true;
}

bool custom_mutators_have_post_process(const struct custom_mutators *all)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->libraries[i]->hooks.post_process)
            return true;
    return false;
}

unsigned custom_mutator_fuzz_count(struct custom_mutator *library, const uint8_t *seed, size_t size,
                                   unsigned usual)
{
    if (!library->hooks.fuzz)
        return 0;
    return library->hooks.fuzz_count ? library->hooks.fuzz_count(library->state, seed, size)
                                     : usual;
}

bool custom_mutator_fuzz(struct custom_mutator *library, struct input *input,
                         const struct mutator *mutator)
{
    if (!library->hooks.fuzz)
        return false;
    size_t source_size =
        library->hooks.splice_optout ? 0 : MIN(mutator->source_size, INPUT_MAX_BYTES);
    uint8_t *source = source_size ? memcpy(library->copy, mutator->source, source_size) : NULL;
    uint8_t *mutant = NULL;
    size_t size = library->hooks.fuzz(library->state, input->bytes, input->size, &mutant, source,
                                      source_size, mutator->max_size);
    return adopt(input, mutant, size, mutator);
}

const char *custom_mutator_describe(struct custom_mutator *library)
{
    const char *text = library->hooks.describe
                           ? library->hooks.describe(library->state, DESCRIPTION_MAX_CHARS)
                           : NULL;
    if (!text || !*text)
        return "custom";
    size_t length = strnlen(text, DESCRIPTION_MAX_CHARS);
    for (size_t i = 0; i < length; i++) {
        bool safe = isalnum((unsigned char)text[i]) || strchr("-_.", text[i]);
        library->description[i] = (char)(safe ? text[i] : '_');
    }
    library->description[length] = '\0';
    return library->description;
}

bool custom_mutator_can_trim(const struct custom_mutator *library)
{
    return library->hooks.init_trim && library->hooks.trim && library->hooks.post_trim;
}

void custom_mutator_trim_begin(struct custom_mutator *library, const uint8_t *bytes, size_t size)
{
    struct trimming *trimming = &library->trimming;
    free(trimming->input);
    *trimming = (struct trimming){ .input = memory_copy(bytes, size), .size = size };
    if (custom_mutator_can_trim(library))
        trimming->steps = library->hooks.init_trim(library->state, trimming->input, size);
}

bool custom_mutator_trim_next(struct custom_mutator *library, const uint8_t **bytes, size_t *size)
{
    struct trimming *trimming = &library->trimming;
    while (trimming->step >= 0 && trimming->step < trimming->steps &&
           trimming->candidates++ < TRIM_MAX_CANDIDATES) {
        uint8_t *candidate = NULL;
        *size = library->hooks.trim(library->state, &candidate);
        *bytes = candidate;
        if (candidate && *size > 0 && *size <= trimming->size)
            return true;
        custom_mutator_trim_report(library, false);
    }
    return false;
}

void custom_mutator_trim_report(struct custom_mutator *library, bool behaves_the_same)
{
    library->trimming.step = library->hooks.post_trim(library->state, behaves_the_same);
}
