#include "binary_mode/modules.h"

#include <link.h>
#include <string.h>

#include "base/numbers.h"
#include "binary_mode/arena.h"
#include "binary_mode/choice.h"
#include "binary_mode/tokens.h"
#include "protocol/mix.h"

#define MODULES_MAX 2048u
#define ABSENT      (UINT64_C(1) << 63)

/* A directory has an entry for each stretch of code, which leads to a word for each byte. */
#define STRETCH_BYTES 256u

/* So much code is ranked at the start, in load order, and so has the same counters in every
 * campaign. Other files get theirs when a run first enters them, which most never see. */
#define EAGER_CODE_BYTES (4u << 20)

static struct {
    _Atomic uint32_t count;
    struct module *_Atomic list[MODULES_MAX];
} * records;

/* The process's own, so a reset restores it. */
static uint64_t biases[MODULES_MAX];

static uint32_t record_count(void)
{
    uint32_t count = records->count;
    return MIN(count, MODULES_MAX);
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0;
    while (*text)
        hash = mix(hash + (uint8_t)*text++);
    return hash;
}

static struct span span_of(const struct dl_phdr_info *file, const ElfW(Phdr) * segment)
{
    uintptr_t start = file->dlpi_addr + segment->p_vaddr;
    return (struct span){ start, start + segment->p_memsz };
}

static bool is_translatable(const struct dl_phdr_info *file, const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
           (!*file->dlpi_name || arena_reaches(span_of(file, segment).start));
}

static struct module *recall(struct span code, uint64_t path_hash)
{
    for (uint32_t i = 0; i < record_count(); i++) {
        struct module *module = records->list[i];
        if (module && module->path_hash == path_hash && module->code.start == code.start &&
            module->code.end == code.end)
            return module;
    }
    return NULL;
}

/* It is not published yet. NULL if there is no room. */
static struct module *describe(const struct dl_phdr_info *file, const ElfW(Phdr) * segment)
{
    size_t stretches = segment->p_memsz / STRETCH_BYTES + 1;
    if (record_count() == MODULES_MAX || !arena_has_room(segment->p_memsz / 16))
        return NULL;
    struct module *module = arena_alloc(sizeof *module);
    module->code = span_of(file, segment);
    module->imports = imports_of(file);
    module->path_hash = hash_of(file->dlpi_name);
    module->is_covered = choice_covers(file->dlpi_name);
    for (unsigned i = 0; i < VERSION_COUNT; i++)
        module->directories[i] = arena_alloc(stretches * sizeof(uint32_t));
    if (module->is_covered) {
        uint64_t id = mix(hash_of(basename(file->dlpi_name)) + segment->p_vaddr);
        counters_init(&module->counters, id, module->code);
    }
    return module;
}

static struct module *publish(struct module *module)
{
    if (module->is_covered)
        counters_place(&module->counters);
    module->number = atomic_fetch_add(&records->count, 1);
    if (module->number >= MODULES_MAX)
        return NULL;
    records->list[module->number] = module;
    return module;
}

static struct module *make_present(struct module *module)
{
    if (module)
        biases[module->number] = -module->code.start;
    return module;
}

static struct module *recall_or_add(const struct dl_phdr_info *file, const ElfW(Phdr) * segment)
{
    struct module *known = recall(span_of(file, segment), hash_of(file->dlpi_name));
    struct module *new = known ? NULL : describe(file, segment);
    return new ? publish(new) : known;
}

struct search {
    uintptr_t address;
    struct module *found;
};

static int search_file(struct dl_phdr_info *file, size_t info_size, void *context)
{
    (void)info_size;
    struct search *search = context;
    for (unsigned i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !span_has(span_of(file, segment), search->address))
            continue;
        search->found = is_translatable(file, segment) ? recall_or_add(file, segment) : NULL;
        if (!search->found)
            counters_report()->escape =
                is_translatable(file, segment) ? ESCAPE_NO_ROOM : ESCAPE_FILE;
        return true;
    }
    return false;
}

struct module *modules_present_at(uintptr_t address)
{
    for (uint32_t i = 0; i < record_count(); i++)
        if (biases[i] != ABSENT && span_has(records->list[i]->code, address))
            return records->list[i];
    return NULL;
}

struct module *modules_find(uintptr_t address)
{
    struct search search = { address, modules_present_at(address) };
    if (!search.found)
        dl_iterate_phdr(search_file, &search);
    return make_present(search.found);
}

void modules_forget(void)
{
    for (uint32_t i = 0; i < record_count(); i++)
        ((volatile uint64_t *)biases)[i] = ABSENT;
}

struct first_modules {
    struct module *list[MODULES_MAX];
    size_t count;
    size_t covered_bytes;
    struct tokens tokens;
};

static int describe_first(struct dl_phdr_info *file, size_t info_size, void *context)
{
    (void)info_size;
    struct first_modules *first = context;
    first->tokens.file = file;
    for (unsigned i = 0; i < file->dlpi_phnum && first->count < MODULES_MAX; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        size_t bytes = choice_covers(file->dlpi_name) ? segment->p_memsz : 0;
        bool is_eager =
            is_translatable(file, segment) && first->covered_bytes + bytes <= EAGER_CODE_BYTES;
        struct module *module = is_eager ? describe(file, segment) : NULL;
        if (!module)
            continue;
        first->tokens.imports = module->imports;
        if (module->is_covered)
            counters_rank(&module->counters, &first->tokens);
        first->covered_bytes += bytes;
        first->list[first->count++] = module;
    }
    return false;
}

void modules_set_up(void)
{
    records = arena_alloc(sizeof *records);
    for (uint32_t i = 0; i < MODULES_MAX; i++)
        biases[i] = ABSENT;

    /* The slow part comes before attaching, where a server that starts early makes its forks. */
    struct first_modules *first = arena_alloc(sizeof *first);
    dl_iterate_phdr(describe_first, first);
    struct translator_report *report = counters_attach();
    for (size_t i = 0; i < first->count; i++) {
        struct module *known = recall(first->list[i]->code, first->list[i]->path_hash);
        make_present(known ? known : publish(first->list[i]));
    }
    choice_report(report);
    tokens_report(&first->tokens, report);
}

const uint64_t *module_bias(const struct module *module)
{
    return &biases[module->number];
}

_Atomic uint32_t *module_translation(struct module *module, enum version version, uintptr_t address)
{
    uintptr_t offset = address - module->code.start;
    _Atomic uint32_t *entry = &module->directories[version][offset / STRETCH_BYTES];
    uint32_t none = 0;
    if (!*entry)
        atomic_compare_exchange_strong(entry, &none,
                                       arena_offset(arena_alloc(STRETCH_BYTES * sizeof *entry)));
    _Atomic uint32_t *stretch = arena_at(*entry);
    return &stretch[offset % STRETCH_BYTES];
}
