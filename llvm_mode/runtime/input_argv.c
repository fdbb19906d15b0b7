#include "llvm_mode/runtime/input_argv.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/input_guards.h"
#include "llvm_mode/runtime/patch.h"
#include "protocol/input_file.h"
#include "protocol/syscall.h"

/* Linux starts no program with a longer one. */
#define ARGUMENT_MAX_BYTES ((128u << 10) - 1)

extern int main(int argc, char **argv, char **variables) __attribute__((weak));

static struct patch main_patch;
static char scratch[PATH_MAX];

/* The program may reorder or drop its own list, and a leak checker must still find every block. */
static char **volatile held_arguments;

static void make_scratch_folder(void)
{
    const char *fuzzers = getenv(INPUT_SCRATCH_VARIABLE);
    const char *temporary = getenv("TMPDIR");
    if (fuzzers)
        snprintf(scratch, sizeof scratch, "%s/work", fuzzers);
    else
        snprintf(scratch, sizeof scratch, "%s/mobfuzz-argv-XXXXXX",
                 temporary && *temporary == '/' ? temporary : "/tmp");
    if (fuzzers ? mkdir(scratch, S_IRWXU) != 0 && errno != EEXIST : !mkdtemp(scratch))
        input_fail("the scratch folder %s cannot be made", scratch);
}

static void enter_scratch_folder(void)
{
    int programs_errno = errno;
    if (chdir(scratch) != 0)
        input_fail("the scratch folder %s cannot be entered", scratch);
    setenv("TMPDIR", scratch, true);
    errno = programs_errno;
}

static void *allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block)
        input_fail("there is no memory for the arguments");
    return block;
}

/* Each gets a block of its own, so that a sanitizer sees a read past its end. */
static char **append_arguments(int *argc, char **argv, struct byte_span input)
{
    struct byte_span separator = message_separator(INPUT_ARGV);
    size_t slots = (size_t)*argc + 1;
    for (struct byte_span rest = input; rest.size > 0; slots++)
        message_take(&rest, separator);

    char **list = held_arguments = (char **)allocate(2 * slots * sizeof *list);
    for (int i = 0; i < *argc; i++)
        list[slots + i] = argv[i];
    for (; input.size > 0; ++*argc) {
        struct byte_span word = message_take(&input, separator);
        size_t size = MIN(word.size, ARGUMENT_MAX_BYTES);
        list[*argc] = list[slots + *argc] = memcpy(allocate(size + 1), word.bytes, size);
    }
    return list + slots;
}

static int enter_main(int argc, char **argv)
{
    patch_undo(&main_patch);
    input_insist_on_real_threads(false);
    enter_scratch_folder();
    struct byte_span input = input_begin_run("", (uintptr_t)__builtin_frame_address(0));
    input_file_empty_folder(scratch);
    int count = argc;
    char **list = append_arguments(&count, argv, input);
    return main(count, list, environ);
}

void argv_install(void)
{
    if (!main)
        input_fail("the program's main was not linked by afl-clang-fast");
    make_scratch_folder();
    guard_network(INPUT_ARGV);
    guard_files(scratch, getenv(INPUT_WRITABLE_VARIABLE));
    main_patch = patch_apply((void *)main, (const void *)enter_main);

    /* If a constructor starts a thread, the fork server moves ahead of it. Each run then undoes the
     * patch, which a reset would not bring back. */
    input_insist_on_real_threads(true);
}
