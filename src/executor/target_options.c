#include "executor/target_options.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/memory.h"
#include "config.h"

/* AFL++'s greatest AFL_MAP_SIZE, so that no working script is refused. */
#define MAP_SIZE_OPTION_MAX (1 << 29)

static bool parse_memory_limit(const struct option_value *value, struct error *err)
{
    static const char suffixes[] = "kMGT";
    uint64_t amount = 0;
    const char *suffix =
        strcmp(value->text, "none") == 0 ? "" : option_read_number(value->text, &amount);
    const char *unit = suffix ? strchr(suffixes, *suffix ? *suffix : 'M') : NULL;

    uint64_t bytes = 0;
    if (!unit || strlen(suffix) > 1 ||
        __builtin_mul_overflow(amount, UINT64_C(1024) << 10 * (unit - suffixes), &bytes))
        return option_reject(value, err, "MiB, or a number followed by k, M, G or T, or none");
    if (bytes != 0 && bytes < (uint64_t)MEMORY_LIMIT_MIN_MIB << 20)
        return option_reject(value, err, "at least %d MiB, or none", MEMORY_LIMIT_MIN_MIB);
    *(uint64_t *)value->field = bytes;
    return true;
}

static bool parse_resident_limit(const struct option_value *value, struct error *err)
{
    uint64_t *bytes = value->field;
    if (!parse_memory_limit(value, err))
        return false;
    *bytes = *bytes ? *bytes : UINT64_MAX;
    return true;
}

/* The field is the whole config. Scripts give statuses above 127 both as they are and negative. */
static bool parse_crash_exit_code(const struct option_value *value, struct error *err)
{
    bool is_negative = value->text[0] == '-';
    uint64_t number = 0;
    const char *rest = option_read_number(value->text + is_negative, &number);
    if (!rest || *rest || number > (is_negative ? 128 : 255))
        return option_reject(value, err, "an exit status from -128 to 255");

    struct target_config *config = value->field;
    config->has_crash_exit_code = true;
    config->crash_exit_code = (uint8_t)(is_negative ? -number : number);
    return true;
}

bool parse_timeout(const struct option_value *value, struct error *err)
{
    struct timeout_option timeout = { .given = true };
    if (strcmp(value->text, "none") != 0) {
        uint64_t min_ms = value->spec->min > 1 ? (uint64_t)value->spec->min : 1;
        uint64_t ms = 0;
        const char *rest = option_read_number(value->text, &ms);
        if (rest && strncmp(rest, "ms", 2) == 0)
            rest += 2;
        timeout.skip_slow_seeds = rest && *rest == '+';
        if (!rest || rest[timeout.skip_slow_seeds] || ms < min_ms || ms > TIMEOUT_OPTION_MAX_MS)
            return option_reject(value, err, "whole milliseconds, from %" PRIu64 " to %d", min_ms,
                                 TIMEOUT_OPTION_MAX_MS);
        timeout.ms = (uint32_t)ms;
    }
    *(struct timeout_option *)value->field = timeout;
    return true;
}

#define NAME_OF_ROW(kind, name, row) name,
const char *const executor_kind_names[] = { "auto", EXECUTOR_TABLE(NAME_OF_ROW) NULL };

const char *const translator_names[] = { "auto", "built-in", "qemu", NULL };

#define HELP_OF_ROW(kind, name, row) ", " name
#define FIELD(name)                  offsetof(struct target_config, name)

/* clang-format off */
static const struct option_spec rows[] = {
    { .flag = 'f', .arg = "file", .parse = parse_path, .offset = FIELD(input_path),
      .help = "Put each input in this file. By default it stays in memory." },
    { .name = "input", .env = INPUT_KIND_VARIABLE, .arg = "kind", .parse = parse_choice,
      .choices = input_kind_names, .offset = FIELD(input_kind),
      .help = "What the input is: file (the default, in @@ or on standard input), socket (what a "
              "client sends to the program) or argv (further arguments, separated by NULs)." },
    { .name = "socket", .env = INPUT_SOCKET_VARIABLE, .arg = "name", .parse = parse_text,
      .offset = FIELD(socket),
      .help = "The socket that takes the input, as tcp:80, udp:53, unix:PATH or either half of "
              "that. Default: the first that the program waits on." },
    { .name = "writable", .env = INPUT_WRITABLE_VARIABLE, .arg = "dirs", .parse = parse_text,
      .offset = FIELD(writable),
      .help = "Under --input argv, let runs write in these folders too, separated by colons." },
    { .flag = 'm', .arg = "size", .parse = parse_memory_limit, .repeatable = true,
      .offset = FIELD(memory_limit_bytes),
      .help = "Limit the program's address space: MiB, or with k, M, G or T. Default: none." },
    { .name = "resident-limit", .env = "MOBFUZZ_RESIDENT_LIMIT", .arg = "size",
      .parse = parse_resident_limit, .offset = FIELD(resident_limit_bytes),
      .help = "End a run that takes this much real memory, and count it as a crash. Written as "
              "for -m. Default: 2G, or -m if that is more." },
    { .flag = 'Q', .parse = parse_switch, .offset = FIELD(qemu),
      .help = "Run a program that none of our compilers built." },
    { .name = "translator", .env = "MOBFUZZ_TRANSLATOR", .arg = "name", .parse = parse_choice,
      .choices = translator_names, .offset = FIELD(translator),
      .help = "What -Q uses: built-in, qemu (your afl-qemu-trace) or auto (the default: that, if "
              "you have one)." },
    { .name = "cover", .env = "MOBFUZZ_COVER", .arg = "libraries", .parse = parse_text,
      .offset = FIELD(cover),
      .help = "What -Q covers besides the program: all, none, or the beginnings of libraries' "
              "names, separated by commas. Default: all but those of C and C++ themselves." },
    { .name = "guard-heap", .env = "MOBFUZZ_GUARD_HEAP", .parse = parse_switch,
      .offset = FIELD(guards_heap),
      .help = "Make heap overflows and uses after free crash, in a program without a sanitizer." },
    { .name = "executor", .env = "MOBFUZZ_EXECUTOR", .arg = "name", .parse = parse_choice,
      .choices = executor_kind_names, .offset = FIELD(executor),
      .help = "How to get from one run to the next: auto (the default)"
              EXECUTOR_TABLE(HELP_OF_ROW) "." },

    { .env = "AFL_PRELOAD", .arg = "libraries", .parse = parse_text, .offset = FIELD(preload),
      .help = "Set LD_PRELOAD for the program alone." },
    { .env = "AFL_TARGET_ENV", .arg = "words", .parse = parse_text, .offset = FIELD(environment),
      .help = "Set these NAME=value words for the program alone." },
    { .env = "AFL_TMPDIR", .arg = "dir", .parse = parse_path, .offset = FIELD(input_folder),
      .help = "Keep the current input in this folder." },
    { .env = "AFL_CRASH_EXITCODE", .arg = "n", .parse = parse_crash_exit_code,
      .help = "Count this exit status as a crash." },
    { .env = "AFL_KILL_SIGNAL", .arg = "n", .parse = parse_u32, .min = 1, .max = NSIG - 1,
      .offset = FIELD(kill_signal),
      .help = "At a timeout, send this signal ahead of SIGKILL." },
    { .env = "AFL_FORKSRV_INIT_TMOUT", .arg = "ms", .parse = parse_u32,
      .offset = FIELD(start_timeout_ms),
      .help = "Wait this long for the program to start." },
    { .env = "AFL_MAP_SIZE", .arg = "bytes", .parse = parse_u32, .min = 1,
      .max = MAP_SIZE_OPTION_MAX, .offset = FIELD(map_bytes),
      .help = "The map size of a program that does not announce one." },
    { .env = "AFL_NO_FORKSRV", .parse = parse_switch, .offset = FIELD(no_fork_server),
      .help = "Start the program anew for every run." },
    { .env = "AFL_PERSISTENT", .parse = parse_switch, .offset = FIELD(force_persistent),
      .help = "The program has a persistent loop, though its file does not show it." },
    { .env = "AFL_DEFER_FORKSRV", .parse = parse_switch, .offset = FIELD(force_deferred),
      .help = "The program calls __AFL_INIT, though its file does not show it." },
    { .env = "AFL_SKIP_BIN_CHECK", .parse = parse_switch, .offset = FIELD(skip_binary_check),
      .help = "Accept a script, or a program that does not look instrumented." },
    { .env = "AFL_DEBUG_CHILD", .parse = parse_switch, .offset = FIELD(show_output),
      .help = "Show the program's output." },

    { .env = "AFL_DEBUG_CHILD_OUTPUT", .parse = parse_switch, .offset = FIELD(show_output),
      .help = "An older name of AFL_DEBUG_CHILD." },
    { .env = "AFL_USE_QASAN", .parse = parse_switch, .offset = FIELD(wants_qasan),
      .help = "Under -Q, AFL++'s name for --guard-heap." },
    { .env = "AFL_LD_PRELOAD", .arg = "libraries", .refusal = "set AFL_PRELOAD instead" },
};
/* clang-format on */

struct option_table target_options(struct target_config *config)
{
    return (struct option_table){ "Running the program", rows, COUNT_OF(rows), config };
}
