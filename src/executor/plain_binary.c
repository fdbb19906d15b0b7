#include "executor/plain_binary.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "protocol/translator.h"

#define QEMU_NAME "afl-qemu-trace"
#define OR_QEMU   "build " QEMU_NAME " from AFL or AFL++, and set AFL_PATH to its folder"

static char *find_qemu(void)
{
    char *path = path_search(getenv("AFL_PATH"), QEMU_NAME);
    char *self = realpath("/proc/self/exe", NULL);
    if (!path && self) {
        char *own_folder = path_parent(self);
        path = path_search(own_folder, QEMU_NAME);
        free(own_folder);
    }
    free(self);
    return path ? path : path_search(getenv("PATH"), QEMU_NAME);
}

struct obstacle_in_file {
    const char *cause; /* NULL if there is none */
    const char *remedy;
};

/* "" if it names none. */
static void read_loader_path(int fd, const Elf64_Ehdr *header, char *path, size_t size)
{
    Elf64_Phdr segment;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        off_t place = (off_t)(header->e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, place) == sizeof segment &&
            segment.p_type == PT_INTERP && pread(fd, path, size - 1, (off_t)segment.p_offset) > 0)
            return;
    }
}

/* The loader then preloads nothing that the user names. */
static bool changes_identity(int fd)
{
    struct stat status = { 0 };
    fstat(fd, &status);
    return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
           ((status.st_mode & S_ISGID) && status.st_gid != getgid());
}

static struct obstacle_in_file find_obstacle(int fd, const struct program *program)
{
    Elf64_Ehdr header = { 0 };
    char loader[256] = "";
    if (pread(fd, &header, sizeof header, 0) < 0)
        return (struct obstacle_in_file){ "cannot be read", "give yourself the right to" };
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return (struct obstacle_in_file){
            "is a script, or no program at all",
            "name the program that it starts, and give that its variables in AFL_TARGET_ENV"
        };
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return (struct obstacle_in_file){ "is not for x86-64", OR_QEMU };
    read_loader_path(fd, &header, loader, sizeof loader);
    if (!*loader)
        return (struct obstacle_in_file){ "is linked statically, or is a library",
                                          "use a program that is linked dynamically, or " OR_QEMU };
    if (!strstr(loader, "ld-linux") || !program->starts_by_libc)
        return (struct obstacle_in_file){ "does not start by way of the GNU C library", OR_QEMU };
    if (changes_identity(fd))
        return (struct obstacle_in_file){ "runs as another user or group", "fuzz a copy of it" };
    return (struct obstacle_in_file){ 0 };
}

static bool choose_translator(struct program *program, struct error *err)
{
    int fd = open(program->path, O_RDONLY | O_CLOEXEC);
    struct obstacle_in_file obstacle = find_obstacle(fd, program);
    if (fd >= 0)
        close(fd);
    if (obstacle.cause) {
        error_set(err, "Unable to translate the program", "%s %s", program->path, obstacle.cause);
        return error_remedy(err, "%s", obstacle.remedy);
    }
    program->translator_path = path_of_own_library(TRANSLATOR_LIBRARY);
    if (program->translator_path)
        return true;
    error_set(err, "Unable to locate " TRANSLATOR_LIBRARY,
              "-Q needs it, and it is not in AFL_PATH or with this program");
    return error_remedy(
        err, "install Zydis 4 (make deps) and build MobFuzz again, on x86-64; or " OR_QEMU);
}

static bool choose_runner(struct program *program, const struct target_config *config,
                          struct error *err)
{
    if (program->is_instrumented && !config->skip_binary_check) {
        error_set(err, "Instrumentation found in -Q mode", "%s was built by an AFL compiler",
                  program->path);
        return error_remedy(err, "leave out -Q; it will also run faster");
    }
    if (config->translator != TRANSLATOR_BUILT_IN)
        program->qemu_path = find_qemu();
    if (program->qemu_path)
        return true;
    if (config->translator != TRANSLATOR_QEMU)
        return config->may_be_plain || choose_translator(program, err);
    error_set(err, "Unable to locate " QEMU_NAME,
              "it is not in AFL_PATH, beside this program or in PATH");
    return error_remedy(err, OR_QEMU);
}

static bool find_heap_guard(struct program *program, const struct target_config *config,
                            struct error *err)
{
    if (!target_guards_heap(config))
        return true;
    /* These have a guard of their own, which AFL_USE_QASAN turns on in the second. */
    if (program->has_sanitizer || program->qemu_path) {
        if (config->guards_heap && !config->may_be_plain)
            log_warning("--guard-heap has no effect %s.",
                        program->has_sanitizer ? "beside a sanitizer" : "under afl-qemu-trace");
        return true;
    }
    program->guard_path = path_of_own_library(GUARD_LIBRARY);
    if (program->guard_path)
        return true;
    error_set(err, "Unable to locate " GUARD_LIBRARY, "it is not in AFL_PATH or with this program");
    return error_remedy(err, "set AFL_PATH to its folder");
}

bool plain_binary_prepare(struct program *program, const struct target_config *config,
                          struct error *err)
{
    return (!config->qemu || choose_runner(program, config, err)) &&
           find_heap_guard(program, config, err);
}
