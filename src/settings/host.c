#include "settings/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "settings/cores.h"

#define CPUFREQ "sys/devices/system/cpu/cpu0/cpufreq/"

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

static void check_core_pattern(const char *root)
{
    struct kernel_setting pattern = read_setting(root, "proc/sys/kernel/core_pattern");
    if (pattern.text[0] == '|')
        log_warning("core_pattern pipes crashes to a program, which can slow them down. To avoid "
                    "that, as root: echo core >/proc/sys/kernel/core_pattern");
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

void host_check(const struct host_settings *settings, const char *root)
{
    if (!settings->skip_core_pattern)
        check_core_pattern(root);
    if (!settings->skip_governor)
        check_governor(root);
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
    host_check(settings, "/");
    return settings->no_affinity ? HOST_NO_CORE : pin(&settings->core);
}
