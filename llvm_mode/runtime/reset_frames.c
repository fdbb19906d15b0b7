#include "llvm_mode/runtime/reset_frames.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "protocol/syscall.h"

#define MAX_DEPTH 64

/* glibc's backtrace, by the name that neither a program nor a sanitizer replaces. */
extern int __backtrace(void **addresses, int room);

struct search {
    uintptr_t address;
    struct reset_report *report;
};

static void add_frame(struct reset_report *report, const char *module, uintptr_t offset)
{
    if (report->frame_count >= RELEASE_MAX_FRAMES || starts_with(module, "/lib") ||
        starts_with(module, "/usr/lib"))
        return;
    struct release_frame *frame = &report->frames[report->frame_count++];
    long room = sizeof frame->module - 1;
    long length = MIN((long)strlen(module), room);
    memcpy(frame->module, module, (size_t)length);
    if (length == 0)
        length = sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", frame->module, room);
    frame->module[MAX(length, 0)] = '\0';
    frame->offset = offset;
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    uintptr_t offset = search->address - module->dlpi_addr;
    for (unsigned i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
            add_frame(search->report, module->dlpi_name, offset);
            return true;
        }
    }
    return false;
}

void frames_prepare(void)
{
    void *address;
    __backtrace(&address, 1);
}

void frames_note(struct reset_report *report, uintptr_t interrupted)
{
    void *addresses[MAX_DEPTH];
    int depth = __backtrace(addresses, MAX_DEPTH);
    int level = 0;
    while (level < depth && (uintptr_t)addresses[level] != interrupted)
        level++;

    /* The byte before a return address is in the call, and so on its line. */
    report->frame_count = 0;
    for (; level < depth; level++)
        dl_iterate_phdr(search_module, &(struct search){ (uintptr_t)addresses[level] - 1, report });
}
