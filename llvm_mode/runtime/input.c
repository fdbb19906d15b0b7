#include "llvm_mode/runtime/input.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "llvm_mode/runtime/entry.h"
#include "protocol/afl.h"
#include "protocol/channel.h"
#include "protocol/syscall.h"

static struct {
    void (*start)(uintptr_t stack_top);
    struct byte_span from_stdin;
    long process_id;
    bool is_unforked;
    bool needs_real_threads;
    bool knows_threads_by_id; /* a sanitizer does, which would not find them again */
    struct input_note *note;  /* NULL if there is no fuzzer */
} input;

extern void __msan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));

/* A mapping of its own, since a failure may come before the channel is attached, and the program
 * may close the descriptor. */
static struct input_note *map_note(void)
{
    int fd = sys_number_in(getenv(CHANNEL_VARIABLE));
    uint32_t version = 0;
    sys_call(SYS_pread64, fd, &version, sizeof version, 0);
    if (version != CHANNEL_VERSION)
        return NULL;
    size_t offset = offsetof(struct channel, response.input_note);
    size_t slack = offset % CHANNEL_ALIGNMENT;
    long address = sys_call(SYS_mmap, NULL, slack + sizeof(struct input_note),
                            PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset - slack);
    return address < 0 ? NULL : (struct input_note *)(address + (long)slack);
}

static bool checks_leaks(void)
{
    bool flag = false;
    sys_call(SYS_pread64, sys_number_in(getenv(CHANNEL_VARIABLE)), &flag, sizeof flag,
             offsetof(struct channel, request.checks_leaks));
    return flag;
}

void input_open(void (*start)(uintptr_t stack_top))
{
    input.start = start;
    input.note = map_note();
    input.knows_threads_by_id = __msan_init || __tsan_init || (input.note && checks_leaks());
    uint8_t *bytes = sys_map(AFL_INPUT_BYTES, MAP_PRIVATE);
    if (!bytes)
        input_fail("there is no memory for the input");
    input.from_stdin = (struct byte_span){ bytes, __mobfuzz_read_stdin(bytes, AFL_INPUT_BYTES) };
    sys_call(SYS_close, STDIN_FILENO);
    sys_call(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY);
    __afl_sharedmem_fuzzing = 1;
}

struct byte_span input_begin_run(const char *place, uintptr_t stack_top)
{
    if (input.note) {
        snprintf(input.note->text, sizeof input.note->text, "%s", place);
        input.note->is_ready = true;
    }
    input.start(stack_top);
    input_claim_process();
    return __afl_fuzz_ptr ? (struct byte_span){ __afl_fuzz_ptr, *__afl_fuzz_len }
                          : input.from_stdin;
}

bool input_can_carry_threads(void)
{
    return input.note && __afl_fuzz_ptr && !input.knows_threads_by_id;
}

void input_claim_process(void)
{
    input.process_id = sys_call(SYS_getpid);
}

bool input_is_own_process(void)
{
    return input.is_unforked || input.process_id == sys_call(SYS_getpid);
}

void input_note_unforked(bool is_unforked)
{
    input.is_unforked = is_unforked;
}

bool input_is_unforked(void)
{
    return input.is_unforked;
}

void input_insist_on_real_threads(bool insists)
{
    input.needs_real_threads = insists;
}

bool input_needs_real_threads(void)
{
    return input.needs_real_threads;
}

void input_fail(const char *format, ...)
{
    struct input_note note = { .is_failed = true };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    if (input.note)
        *input.note = note;
    else
        dprintf(STDERR_FILENO, INPUT_KIND_VARIABLE ": %s\n", note.text);
    sys_exit(1);
}
