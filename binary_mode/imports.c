#include "binary_mode/imports.h"

/* The table begins with words of the loader's own. */
#define RESERVED_SLOTS 3

static struct span table_in(const ElfW(Dyn) * dynamic, uintptr_t base)
{
    uintptr_t start = 0;
    size_t count = 0;
    for (; dynamic->d_tag != DT_NULL; dynamic++) {
        if (dynamic->d_tag == DT_PLTGOT)
            start = dynamic->d_un.d_ptr;
        if (dynamic->d_tag == DT_PLTRELSZ)
            count = RESERVED_SLOTS + dynamic->d_un.d_val / sizeof(ElfW(Rela));
    }
    /* The loader adds the base where it can write. */
    start += start < base ? base : 0;
    return (struct span){ start, start + count * sizeof start };
}

struct imports imports_of(const struct dl_phdr_info *file)
{
    struct imports imports = { 0 };
    for (unsigned i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        uintptr_t start = file->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO)
            imports.sealed = (struct span){ start, start + segment->p_memsz };
        if (segment->p_type == PT_DYNAMIC)
            imports.table = table_in((const ElfW(Dyn) *)start, file->dlpi_addr);
    }
    return imports;
}

static uintptr_t slot_of(const struct instruction *transfer, struct span code)
{
    if (!transfer->target)
        return transfer->flow == FLOW_CALL ? transfer->datum : 0;

    struct instruction stub;
    bool is_read = decode_briefly(&stub, transfer->target, code);
    if (is_read && stub.info.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        is_read = decode_briefly(&stub, stub.next, code);
    return is_read && stub.flow == FLOW_JUMP ? stub.datum : 0;
}

uintptr_t imports_callee(const struct imports *imports, const struct instruction *transfer,
                         struct span code)
{
    uintptr_t slot = slot_of(transfer, code);
    bool is_import = span_has(imports->sealed, slot) || span_has(imports->table, slot);
    return slot && is_import && slot % sizeof slot == 0 ? *(const uintptr_t *)slot : 0;
}
