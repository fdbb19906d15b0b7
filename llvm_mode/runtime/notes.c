#include "llvm_mode/runtime/notes.h"

#include <link.h>
#include <stddef.h>

struct note {
    ElfW(Nhdr) header;
    char owner[sizeof "MobFuzz"];
    char content[];
};

struct search {
    uint32_t type;
    note_visitor *visit;
};

static bool search_segment(const struct search *search, const struct dl_phdr_info *object,
                           const ElfW(Phdr) * segment)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(struct note) < segment->p_memsz;) {
        const struct note *note = (const struct note *)(object->dlpi_addr + segment->p_vaddr + at);
        if (note->header.n_type == search->type && note->header.n_namesz == sizeof note->owner &&
            search->visit(note->content, object->dlpi_name))
            return true;
        at = (at + sizeof note->header + note->header.n_namesz + padding) & ~padding;
        at = (at + note->header.n_descsz + padding) & ~padding;
    }
    return false;
}

static int search_object(struct dl_phdr_info *object, size_t info_size, void *search)
{
    (void)info_size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && search_segment(search, object, segment))
            return true;
    }
    return false;
}

bool notes_search(uint32_t type, note_visitor *visit)
{
    return dl_iterate_phdr(search_object, &(struct search){ type, visit });
}
