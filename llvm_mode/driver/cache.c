#include "llvm_mode/driver/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"

static uint64_t hash_of_text(const char *text)
{
    return text ? hash_bytes(text, strlen(text)) : 0;
}

static uint64_t hash_of_list(const char *path)
{
    size_t size;
    struct error left_to_the_pass;
    uint8_t *bytes = path ? file_read(path, INT32_MAX, &size, &left_to_the_pass) : NULL;
    uint64_t hash = bytes ? hash_bytes(bytes, size) : hash_of_text(path);
    free(bytes);
    return hash;
}

static uint64_t hash_of_lists(const struct path_list *lists)
{
    uint64_t hashes[PATH_LIST_MAX] = { 0 };
    for (size_t i = 0; i < lists->count; i++)
        hashes[i] = hash_of_list(lists->paths[i]);
    return hash_bytes(hashes, sizeof hashes);
}

static uint64_t modification_time(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_mtime : 0;
}

static uint64_t fingerprint(const struct compiler_settings *settings,
                            const struct toolchain *toolchain)
{
    const uint64_t parts[] = {
        settings->asan,
        settings->msan,
        settings->ubsan,
        settings->tsan,
        settings->lsan,
        settings->cfisan,
        settings->harden,
        settings->no_builtin,
        settings->dont_optimize,
        settings->plain,
        settings->instrument_percent,
        hash_of_text(settings->counters),
        hash_of_list(settings->allow_list),
        hash_of_list(settings->deny_list),
        hash_of_lists(&settings->clang_allow_lists),
        hash_of_lists(&settings->clang_ignore_lists),
        hash_of_text(toolchain->compiler),
        modification_time(toolchain->compiler),
        modification_time(toolchain->pass),
    };
    return hash_bytes(parts, sizeof parts);
}

static bool parent_is_ccache(void)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/exe", getppid());
    char *path = realpath(link, NULL);
    bool is_ccache = path && strcmp(path_name(path), "ccache") == 0;
    free(path);
    return is_ccache;
}

void cache_reveal_settings(struct arguments *command, const struct request *request,
                           const struct compiler_settings *settings,
                           const struct toolchain *toolchain)
{
    /* ccache hashes what the preprocessor prints on standard error, and shows it to no one. It
     * would skip the preprocessor next time, unless some included file is not a regular one. */
    if (request->only_preprocess && parent_is_ccache()) {
        fprintf(stderr, "MobFuzz settings %016" PRIx64 "\n", fingerprint(settings, toolchain));
        ARGUMENTS_ADD(command, "-include", "/dev/null");
    }

    /* clang ignores this flag, and ccache hashes it. GCC has all its settings in flags already. */
    if (request->compiles && !toolchain->is_gcc && !settings->plain) {
        char *flag = text_format("-frandom-seed=%016" PRIx64, fingerprint(settings, toolchain));
        ARGUMENTS_ADD(command, "--start-no-unused-arguments", flag, "--end-no-unused-arguments");
        free(flag);
    }
}
