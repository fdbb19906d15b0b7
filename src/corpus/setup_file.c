#include "corpus/setup_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "corpus/stats_reader.h"

#define FIRST_VERSION_WITH_ESCAPES 2

static void add_text(struct text_buffer *setup, const char *key, const char *value)
{
    if (!value)
        return;
    text_append(setup, "%s : ", key);
    for (const char *next = value; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        bool is_outer_blank = byte == ' ' && (next == value || !next[1]);
        bool is_escaped = byte < ' ' || byte == 0x7f || byte == '\\' || is_outer_blank;
        text_append(setup, is_escaped ? "\\x%02x" : "%c", byte);
    }
    text_append(setup, "\n");
}

static void add_arguments(struct text_buffer *setup, char *const *argv)
{
    for (size_t i = 0; argv[i]; i++) {
        char *key = text_format(SETUP_ARGUMENT_KEY, i);
        add_text(setup, key, argv[i]);
        free(key);
    }
}

static void add_target(struct text_buffer *setup, const struct target_config *target)
{
    text_append(setup, "memory_limit : %" PRIu64 "\nresident_limit : %" PRIu64 "\n",
                target->memory_limit_bytes, target->resident_limit_bytes);
    if (target->has_crash_exit_code)
        text_append(setup, "crash_exit_code : %d\n", target->crash_exit_code);
    if (target->input_kind != INPUT_FILE)
        add_text(setup, "input", input_kind_names[target->input_kind]);
    add_text(setup, "socket", target->socket);
    add_text(setup, "writable", target->writable);
    add_text(setup, "input_file", target->input_path);
    add_text(setup, "input_extension", target->input_extension);
    add_text(setup, "environment", target->environment);
    add_text(setup, "preload", target->preload);
    add_text(setup, "translator", target->qemu ? translator_names[target->translator] : NULL);
    add_text(setup, "guard_heap", target_guards_heap(target) ? "1" : NULL);
    static const char *const names[] = { SANITIZER_VARIABLES };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_text(setup, names[i], getenv(names[i]));
}

char *setup_file_compose(const char *folder, const struct target_config *target, char *const *argv,
                         const char *const *sanitizer_builds, size_t sanitizer_build_count)
{
    struct text_buffer setup = { 0 };
    char *working_folder = getcwd(NULL, 0);
    char *own_folder = path_absolute(folder);
    add_text(&setup, "version", "2");
    add_text(&setup, "working_folder", working_folder);
    add_text(&setup, "output_folder", own_folder);
    if (target)
        add_target(&setup, target);
    for (size_t i = 0; i < sanitizer_build_count; i++) {
        char *key = text_format(SETUP_SANITIZER_KEY, i + 1);
        add_text(&setup, key, sanitizer_builds[i]);
        free(key);
    }
    add_arguments(&setup, argv);

    free(own_folder);
    free(working_folder);
    return setup.text;
}

static void unescape(char *text)
{
    for (const char *next = text; *next; text++) {
        bool is_escape = starts_with(next, "\\x") && isxdigit((unsigned char)next[2]) &&
                         isxdigit((unsigned char)next[3]);
        if (is_escape) {
            *text = (char)strtoul((char[]){ next[2], next[3], '\0' }, NULL, 16);
            next += strlen("\\xHH");
        } else {
            *text = *next++;
        }
    }
    *text = '\0';
}

char *setup_file_text(const char *setup, const char *key)
{
    if (!stats_has_key(setup, key))
        return NULL;
    char *text = stats_text(setup, key);
    if (stats_number(setup, "version") >= FIRST_VERSION_WITH_ESCAPES)
        unescape(text);
    return text;
}
