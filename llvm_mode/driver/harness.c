#include "llvm_mode/driver/harness.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/memory.h"

/* So that the harness finds the fuzzer wherever we are installed. No linker flag can define a
 * string, so it comes as assembly, in a file in memory that the compiler inherits. */
static void add_commands_folder(struct arguments *command, const char *folder)
{
    int fd = memfd_create("commands-folder", 0);
    if (fd < 0)
        return;
    dprintf(fd, ".section .note.GNU-stack,\"\",%%progbits\n"
                ".section .rodata\n"
                ".globl __mobfuzz_commands_folder\n"
                ".hidden __mobfuzz_commands_folder\n"
                "__mobfuzz_commands_folder: .byte ");
    for (; *folder; folder++)
        dprintf(fd, "%u,", (unsigned char)*folder);
    dprintf(fd, "0\n");
    char *path = text_format("/proc/self/fd/%d", fd);
    ARGUMENTS_ADD(command, "-x", "assembler", path);
    free(path);
}

/* libFuzzer brings these, so a harness's link may not name them. */
static void add_libraries(struct arguments *command, const struct request *request,
                          const struct toolchain *toolchain)
{
    if (!toolchain->is_cxx && !request->without_libc)
        ARGUMENTS_ADD(command, "-Wl,--push-state,--as-needed",
                      request->uses_libcxx ? "-Wl,-lc++" : "-Wl,-lstdc++", "-Wl,--pop-state");
    ARGUMENTS_ADD(command, "-lm", "-lpthread", "-lrt", "-ldl");
}

void harness_add_link_inputs(struct arguments *command, const struct request *request,
                             const struct compiler_settings *settings,
                             const struct toolchain *toolchain)
{
    bool needs_archive = request->wants_harness || request->wants_libfuzzer;
    if (request->shared || !(needs_archive || request->names_harness))
        return;

    /* With -u the harness is found in an archive that came before main. */
    bool is_libfuzzer = request->wants_libfuzzer || settings->always_libfuzzer;
    if (needs_archive)
        ARGUMENTS_ADD(command, "-Wl,-u,LLVMFuzzerTestOneInput", "-Xlinker",
                      is_libfuzzer ? toolchain->libfuzzer_harness : toolchain->harness);
    add_libraries(command, request, toolchain);
    add_commands_folder(command, toolchain->commands);
}
