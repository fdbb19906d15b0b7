#include "settings/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>

#include "base/file.h"
#include "base/log.h"
#include "settings/cores.h"

#define CPUFREQ "sys/devices/system/cpu/cpu0/cpufreq/"

#define SLOW_CRASHES  "Each crash will be slow, and may be taken for a hang."
#define PLAIN_PATTERN "as root: echo core >/proc/sys/kernel/core_pattern"

struct kernel_setting {
    char text[256]; /* empty if this kernel has no such setting */
};

static struct kernel_setting read_setting(const char *root, const char *name)
{
    struct kernel_setting setting = { "" };
    char *path = path_join(root, name);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return setting;
    if (fgets(setting.text, sizeof setting.text, file))
        setting.text[strcspn(setting.text, "\n")] = '\0';
    fclose(file);
    return setting;
}

/* The program gets a core limit of 1, at which the kernel writes no file and starts no handler. */
static void check_core_pattern(const char *root, bool can_limit_cores)
{
    struct kernel_setting pattern = read_setting(root, "proc/sys/kernel/core_pattern");
    if (pattern.text[0] == '|' && !can_limit_cores)
        log_warning("core_pattern pipes crashes to a program, and a hard core limit of 0 keeps us "
                    "from stopping that. " SLOW_CRASHES " Use ulimit -S -c 0 in place of ulimit -c "
                    "0, or " PLAIN_PATTERN);
    if (pattern.text[0] == '@')
        log_warning(
            "core_pattern sends crashes to a socket, which no core limit stops. " SLOW_CRASHES
            " To avoid that, " PLAIN_PATTERN);
}

static void check_addresses(const char *root, bool can_fix_addresses)
{
    struct kernel_setting level = read_setting(root, "proc/sys/kernel/randomize_va_space");
    if (!can_fix_addresses && strcmp(level.text, "0") != 0)
        log_warning("Address randomisation cannot be turned off here, so a program that hashes or "
                    "sorts pointers may not repeat its runs. In Docker or Podman, allow "
                    "personality in the seccomp profile, or use --security-opt seccomp=unconfined");
}

static void check_governor(const char *root)
{
    struct kernel_setting governor = read_setting(root, CPUFREQ "scaling_governor");
    struct kernel_setting slowest = read_setting(root, CPUFREQ "scaling_min_freq");
    struct kernel_setting fastest = read_setting(root, CPUFREQ "scaling_max_freq");
    bool is_fixed = slowest.text[0] && strcmp(slowest.text, fastest.text) == 0;
    if (governor.text[0] && strcmp(governor.text, "performance") != 0 && !is_fixed)
        log_warning("The CPU governor is %s, which can slow fuzzing down. To avoid that, as root: "
                    "cpupower frequency-set -g performance",
                    governor.text);
}

void host_check(const struct host_settings *settings, struct host_rights rights, const char *root)
{
    check_addresses(root, rights.can_fix_addresses);
    if (!settings->skip_core_pattern)
        check_core_pattern(root, rights.can_limit_cores);
    if (!settings->skip_governor)
        check_governor(root);
}

static bool try_core_limit(void)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_CORE, &limit);
    return limit.rlim_max > 0 || (setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 1 }) == 0 &&
                                  setrlimit(RLIMIT_CORE, &limit) == 0);
}

static bool try_fixed_addresses(void)
{
    int before = personality(0xffffffff);
    if (before < 0 || personality((unsigned long)before | ADDR_NO_RANDOMIZE) < 0)
        return false;
    personality((unsigned long)before);
    return true;
}

struct host_rights host_try_rights(void)
{
    return (struct host_rights){ .can_limit_cores = try_core_limit(),
                                 .can_fix_addresses = try_fixed_addresses() };
}

static int pin(const struct optional_number *wanted)
{
    if (wanted->given) {
        if (cores_pin_to((unsigned)wanted->value))
            return (int)wanted->value;
        log_warning("-b %" PRIu64 " is not a core that this process may use. Choosing another.",
                    wanted->value);
    }
    int core = cores_pin_to_free();
    if (core >= 0)
        return core;
    log_warning("Every CPU core is in use, so this fuzzer will share them and run slower.");
    return HOST_NO_CORE;
}

int host_prepare(const struct host_settings *settings)
{
    host_check(settings, host_try_rights(), "/");
    return settings->no_affinity ? HOST_NO_CORE : pin(&settings->core);
}
