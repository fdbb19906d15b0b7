#include "settings/values.h"

#include <string.h>

#include "base/log.h"
#include "base/numbers.h"
#include "config.h"
#include "settings/cores.h"
#include "settings/settings.h"

/* AFL's limit for m in -M name:n/m. */
#define INSTANCE_SHARES_MAX 1000000

/* For -j: as many cores as a CPU set can name. */
#define JOBS_MAX 1024

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Reads "n/m". */
static bool read_share(const char *text, struct instance *instance)
{
    uint64_t n = 0;
    uint64_t m = 0;
    const char *rest = option_read_number(text, &n);
    rest = rest && *rest == '/' ? option_read_number(rest + 1, &m) : NULL;
    if (!rest || *rest || n < 1 || n > m || m > INSTANCE_SHARES_MAX)
        return false;
    instance->share_index = (uint32_t)n - 1;
    instance->share_count = (uint32_t)m;
    return true;
}

bool parse_instance(const struct option_value *value, struct error *err)
{
    struct instance *instance = value->field;
    if (instance->name) {
        error_set(err, "Conflicting options", "-M and -S were both given");
        return error_remedy(err, "give -M to one instance, and -S to each of the others");
    }
    instance->is_main = value->spec->flag == 'M';

    size_t length = strspn(value->text, NAME_CHARACTERS);
    const char *rest = value->text + length;
    bool has_share = instance->is_main && *rest == ':';
    if (length == 0 || length > INSTANCE_NAME_MAX || (*rest && !has_share))
        return option_reject(value, err, "a name of up to %d letters, digits, _ and -",
                             INSTANCE_NAME_MAX);
    if (has_share && !read_share(rest + 1, instance))
        return option_reject(value, err, "name:n/m, with n from 1 to m, and m up to %d",
                             INSTANCE_SHARES_MAX);

    memcpy(instance->name_storage, value->text, length);
    instance->name_storage[length] = '\0';
    instance->name = instance->name_storage;
    return true;
}

bool parse_deterministic(const struct option_value *value, struct error *err)
{
    (void)err;
    enum deterministic_effort *effort = value->field;
    *effort = value->spec->flag == 'D' ? DETERMINISTIC_FULL : DETERMINISTIC_NONE;
    return true;
}

bool parse_jobs(const struct option_value *value, struct error *err)
{
    uint64_t count = 0;
    const char *rest = option_read_number(value->text, &count);
    if (strcmp(value->text, "auto") == 0)
        count = MIN(cores_allowed(), JOBS_MAX);
    else if (!rest || *rest || count < 1 || count > JOBS_MAX)
        return option_reject(value, err, "a number from 1 to %d, or auto", JOBS_MAX);
    *(uint32_t *)value->field = (uint32_t)count;
    return true;
}

static bool read_number(const struct option_value *value, uint64_t *number, struct error *err)
{
    struct option_value plain = *value;
    plain.field = number;
    return parse_u64(&plain, err);
}

bool parse_optional_number(const struct option_value *value, struct error *err)
{
    struct optional_number *number = value->field;
    number->given = true;
    return read_number(value, &number->value, err);
}

bool parse_extension(const struct option_value *value, struct error *err)
{
    const char *extension = value->text + (value->text[0] == '.');
    if (!*extension || strchr(extension, '/'))
        return option_reject(value, err, "a file name extension, such as png");
    *(const char **)value->field = extension;
    return true;
}

bool parse_input_size(const struct option_value *value, struct error *err)
{
    uint64_t bytes = 0;
    const char *rest = option_read_number(value->text, &bytes);
    if (!rest || *rest || bytes < (uint64_t)value->spec->min)
        return option_reject(value, err, "a number of bytes from 1 to %u", INPUT_MAX_BYTES);
    if (bytes > INPUT_MAX_BYTES)
        log_warning("%s is cut to %u, the size of the largest input.", value->name,
                    INPUT_MAX_BYTES);
    *(uint32_t *)value->field = (uint32_t)CLAMP(bytes, 1, INPUT_MAX_BYTES);
    return true;
}

bool parse_budget(const struct option_value *value, struct error *err)
{
    uint64_t budget = 0;
    if (!read_number(value, &budget, err))
        return false;
    *(uint64_t *)value->field = MAX(budget, 1);
    return true;
}
