#include "llvm_mode/runtime/patch.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "llvm_mode/runtime/input.h"
#include "protocol/syscall.h"

/* Weak, so that a static program does not take in the dynamic loader. */
#pragma weak dlopen
#pragma weak dlsym

static void write_code(void *function, const uint8_t *code, size_t size)
{
    uintptr_t page = (uintptr_t)function & ~(getauxval(AT_PAGESZ) - 1);
    size_t span = (uintptr_t)function + size - page;
    if (sys_call(SYS_mprotect, page, span, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        input_fail("this system forbids a program to change its own code");
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)function)[i] = code[i];
    sys_call(SYS_mprotect, page, span, PROT_READ | PROT_EXEC);
}

struct patch patch_apply(void *function, const void *replacement)
{
#ifndef __x86_64__
    input_fail("this kind of input needs x86-64");
#endif
    struct patch patch = { .function = function };
    memcpy(patch.old_code, function, sizeof patch.old_code);

    /* movabs $replacement, %rax; jmp *%rax */
    uint8_t jump[sizeof patch.old_code] = { 0x48, 0xb8, [10] = 0xff, 0xe0 };
    memcpy(jump + 2, (const void *)&replacement, sizeof replacement);
    write_code(function, jump, sizeof jump);
    return patch;
}

void patch_undo(const struct patch *patch)
{
    write_code(patch->function, patch->old_code, sizeof patch->old_code);
}

static bool patch_library(const char *name, const struct replacement *list, size_t count)
{
    bool is_dynamic = getauxval(AT_BASE) && dlopen && dlsym;
    void *library = is_dynamic ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    for (size_t i = 0; library && i < count; i++) {
        void *function = dlsym(library, list[i].name);
        if (function)
            patch_apply(function, list[i].function);
    }
    return library != NULL;
}

void patch_libc(const struct replacement *list, size_t count)
{
    /* Before glibc 2.34, this has copies of the calls that can block. */
    patch_library("libpthread.so.0", list, count);
    if (!patch_library("libc.so.6", list, count))
        input_fail("the program must be linked with the shared glibc, so leave out -static");
}
