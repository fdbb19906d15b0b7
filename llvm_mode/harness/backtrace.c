#include "llvm_mode/harness/backtrace.h"

#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAMES_MAX 40

void __sanitizer_symbolize_pc(void *return_address, const char *format, char *out, size_t room)
    __attribute__((weak));

struct frame {
    uintptr_t address;
    const char *module; /* "" for the executable; NULL until it is found */
    uintptr_t offset;
};

static int find_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct frame *frame = context;
    frame->offset = frame->address - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_LOAD &&
            frame->offset - module->dlpi_phdr[i].p_vaddr < module->dlpi_phdr[i].p_memsz)
            frame->module = module->dlpi_name;
    return frame->module != NULL;
}

/* Gives "function\nfile:line\n". Nothing here may allocate, which rules out popen and fork. */
static void ask_addr2line(const char *path, uintptr_t offset, char *answer, size_t room)
{
    char address[24];
    int ends[2];
    snprintf(address, sizeof address, "%" PRIxPTR, offset);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        close(STDERR_FILENO);
        execlp("addr2line", "addr2line", "-Cfe", path, address, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    close(ends[1]);
    size_t size = 0;
    for (ssize_t count; (count = read(ends[0], answer + size, room - 1 - size)) > 0;)
        size += (size_t)count;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
}

static void print_frame(int fd, int number, uintptr_t address, bool wants_names)
{
    struct frame frame = { .address = address };
    dl_iterate_phdr(find_module, &frame);
    char own_path[PATH_MAX] = "";
    bool is_own = frame.module && !*frame.module &&
                  readlink("/proc/self/exe", own_path, sizeof own_path - 1) > 0;
    const char *path = is_own ? own_path : frame.module ? frame.module : "<unknown module>";

    char answer[2048] = "";
    if (wants_names && frame.module)
        ask_addr2line(path, frame.offset, answer, sizeof answer);
    char *rest = answer;
    const char *function = strsep(&rest, "\n");
    const char *line = strsep(&rest, "\n");

    dprintf(fd, "    #%d 0x%" PRIxPTR, number, address);
    if (line && *function != '?')
        dprintf(fd, " in %s", function);
    if (line && !strchr(line, '?'))
        dprintf(fd, " %s\n", line);
    else
        dprintf(fd, " (%s+0x%" PRIxPTR ")\n", path, frame.offset);
}

/* The sanitizer gives a text for each function that was inlined here. Returns the next number. */
static int print_by_sanitizer(int fd, int number, void *return_address)
{
    static char texts[8192];
    __sanitizer_symbolize_pc(return_address, "%p %F %L", texts, sizeof texts);
    for (const char *text = texts; text < texts + sizeof texts && *text; text += strlen(text) + 1)
        dprintf(fd, "    #%d %s\n", number++, text);
    return number;
}

void backtrace_print(int fd, const void *first)
{
    /* Where libFuzzer's stacks come from, in a build that names no sanitizer. */
    const char *options = getenv("UBSAN_OPTIONS");
    bool wants_names = !options || !strstr(options, "symbolize=0");
    void *frames[FRAMES_MAX];
    int count = backtrace(frames, FRAMES_MAX);
    int start = count - 1;
    while (start > 0 && frames[start] != first)
        start--;
    for (int i = start, number = 0; i >= 0 && i < count; i++) {
        if (__sanitizer_symbolize_pc)
            number = print_by_sanitizer(fd, number, frames[i]);
        else
            print_frame(fd, number++, (uintptr_t)frames[i] - 1, wants_names);
    }
}

void backtrace_prepare(void)
{
    void *frame;
    backtrace(&frame, 1);
}
