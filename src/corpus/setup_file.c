#include "corpus/setup_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "corpus/layout.h"

static void add_text(struct text_buffer *setup, const char *key, const char *value)
{
    if (value && !strpbrk(value, "\r\n"))
        text_append(setup, "%s : %s\n", key, value);
}

static void add_target(struct text_buffer *setup, const struct target_config *target)
{
    text_append(setup, "memory_limit : %" PRIu64 "\nresident_limit : %" PRIu64 "\n",
                target->memory_limit_bytes, target->resident_limit_bytes);
    if (target->has_crash_exit_code)
        text_append(setup, "crash_exit_code : %d\n", target->crash_exit_code);
    add_text(setup, "input_file", target->input_path);
    add_text(setup, "input_extension", target->input_extension);
    add_text(setup, "environment", target->environment);
    add_text(setup, "preload", target->preload);
}

bool setup_file_write(const struct output *output, struct error *err)
{
    const struct output_config *config = &output->config;
    struct text_buffer setup = { 0 };
    char *working_folder = getcwd(NULL, 0);
    char *own_folder = path_absolute(output->path);
    add_text(&setup, "version", "1");
    add_text(&setup, "working_folder", working_folder);
    add_text(&setup, "output_folder", own_folder);
    if (config->target)
        add_target(&setup, config->target);
    for (size_t i = 0; i < config->sanitizer_build_count; i++) {
        char *key = text_format("sanitizer_%zu", i + 1);
        add_text(&setup, key, config->sanitizer_builds[i]);
        free(key);
    }

    bool written = output_write(output, SETUP_FILE, setup.text, setup.size, err);
    free(own_folder);
    free(working_folder);
    free(setup.text);
    return written;
}
