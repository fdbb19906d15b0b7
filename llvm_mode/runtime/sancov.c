#include "llvm_mode/runtime/sancov.h"

#include <link.h>

#include "base/numbers.h"

struct module_search {
    uintptr_t address;
    struct module found;
};

static struct module describe_module(const struct dl_phdr_info *object)
{
    uintptr_t first = UINTPTR_MAX;
    uintptr_t end = 0;
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            first = MIN(first, segment->p_vaddr);
            end = MAX(end, segment->p_vaddr + segment->p_memsz);
        }
    }
    /* Not by strrchr: a sanitizer intercepts it, and may not be ready yet. */
    uint64_t name_hash = 0;
    for (const char *name = object->dlpi_name; *name; name++)
        name_hash = *name == '/' ? 0 : mix(name_hash + (uint8_t)*name);
    return (struct module){ object->dlpi_addr + first, end - first, name_hash };
}

static int holds_address(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct module_search *search = context;
    search->found = describe_module(object);
    return search->address - search->found.start < search->found.size;
}

struct module sancov_module_of(const void *address)
{
    struct module_search search = { .address = (uintptr_t)address };
    dl_iterate_phdr(holds_address, &search);
    return search.found;
}

uint64_t sancov_chunk_id(const void *address)
{
    struct module module = sancov_module_of(address);
    return mix(module.name_hash + ((uintptr_t)address - module.start));
}

void sancov_register(struct chunk *chunk, uint64_t id, uint32_t edge_count, uint32_t site_count)
{
    *chunk = (struct chunk){ .edges = __mobfuzz_scratch,
                             .sites = __mobfuzz_scratch,
                             .gauges = &__mobfuzz_idle_gauges,
                             .id = id,
                             .edge_count = edge_count,
                             .site_count = site_count };
    process_runtime()->register_chunk(chunk);
}

/* Events that a compiler reports along with those we count, and that no objective uses. */
static void ignore_event(void)
{
}

#define IGNORED_HOOK(name) SANCOV_HOOK void name(void) __attribute__((alias("ignore_event")))

IGNORED_HOOK(__sanitizer_cov_pcs_init);
IGNORED_HOOK(__sanitizer_cov_trace_cmpd);
IGNORED_HOOK(__sanitizer_cov_trace_cmpf);
IGNORED_HOOK(__sanitizer_cov_trace_div4);
IGNORED_HOOK(__sanitizer_cov_trace_div8);
IGNORED_HOOK(__sanitizer_cov_trace_gep);
IGNORED_HOOK(__sanitizer_cov_trace_pc_indir);
