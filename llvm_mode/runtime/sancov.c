#include "llvm_mode/runtime/sancov.h"

#include <link.h>

struct module_search {
    uintptr_t address;
    uint64_t id;
};

static int identify_address(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct module_search *search = context;
    uintptr_t offset = search->address - module->dlpi_addr;
    for (unsigned i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || offset - segment->p_vaddr >= segment->p_memsz)
            continue;
        /* Not by strrchr: a sanitizer intercepts it, and may not be ready yet. */
        uint64_t name_hash = 0;
        for (const char *name = module->dlpi_name; *name; name++)
            name_hash = *name == '/' ? 0 : sancov_mix(name_hash + (uint8_t)*name);
        search->id = sancov_mix(name_hash + offset);
        return 1;
    }
    return 0;
}

uint64_t sancov_chunk_id(const void *anchor, uint32_t part)
{
    struct module_search search = { .address = (uintptr_t)anchor };
    dl_iterate_phdr(identify_address, &search);
    return sancov_mix(search.id + part);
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
