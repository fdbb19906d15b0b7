/* The parsers of values that any command may use. */
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"

bool option_reject(const struct option_value *value, struct error *err, const char *wanted_format,
                   ...)
{
    char wanted[512];
    va_list args;
    va_start(args, wanted_format);
    vsnprintf(wanted, sizeof wanted, wanted_format, args);
    va_end(args);

    error_set(err, "Bad option value", "%s cannot be '%.200s'", value->name, value->text);
    return error_remedy(err, "give %s", wanted);
}

const char *option_read_number(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    uint64_t sum = 0;
    for (; isdigit((unsigned char)*text); text++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *text - '0', &sum))
            return NULL;
    *number = sum;
    return text;
}

bool parse_switch(const struct option_value *value, struct error *err)
{
    (void)err;
    bool is_long_options_variable = value->spec->name && value->name[0] != '-';
    bool says_no = value->text[0] == '\0' || strcmp(value->text, "0") == 0;
    if (!(is_long_options_variable && says_no))
        *(bool *)value->field = true;
    return true;
}

bool parse_text(const struct option_value *value, struct error *err)
{
    (void)err;
    *(const char **)value->field = value->text;
    return true;
}

bool parse_path(const struct option_value *value, struct error *err)
{
    return value->text[0] ? parse_text(value, err) : option_reject(value, err, "a path");
}

bool parse_path_list(const struct option_value *value, struct error *err)
{
    struct path_list *list = value->field;
    if (!value->text[0])
        return option_reject(value, err, "a path");
    if (list->count == PATH_LIST_MAX) {
        error_set(err, "Repeated option", "%s was given more than %d times", value->name,
                  PATH_LIST_MAX);
        return error_remedy(err, "merge some of them");
    }
    list->paths[list->count++] = value->text;
    return true;
}

static bool read_whole_number(const struct option_value *value, uint64_t type_max, uint64_t *number,
                              struct error *err)
{
    uint64_t min = (uint64_t)value->spec->min;
    uint64_t max = value->spec->max > 0 ? (uint64_t)value->spec->max : type_max;
    const char *rest = option_read_number(value->text, number);
    if (rest && !*rest && *number >= min && *number <= max)
        return true;
    return option_reject(value, err, "a whole number from %" PRIu64 " to %" PRIu64, min, max);
}

bool parse_u32(const struct option_value *value, struct error *err)
{
    uint64_t number = 0;
    if (!read_whole_number(value, UINT32_MAX, &number, err))
        return false;
    *(uint32_t *)value->field = (uint32_t)number;
    return true;
}

bool parse_u64(const struct option_value *value, struct error *err)
{
    uint64_t number = 0;
    if (!read_whole_number(value, UINT64_MAX, &number, err))
        return false;
    *(uint64_t *)value->field = number;
    return true;
}

bool parse_real(const struct option_value *value, struct error *err)
{
    const struct option_spec *spec = value->spec;
    const char *text = value->text;
    char *end;
    double number = strtod(text, &end);

    /* strtod alone would also take white space, hexadecimal, "inf" and "nan". */
    bool is_decimal = *text && text[strspn(text, "0123456789.+-eE")] == '\0' && *end == '\0';
    if (!is_decimal || number < spec->min || number > spec->max)
        return option_reject(value, err, "a number from %.10g to %.10g", spec->min, spec->max);
    *(double *)value->field = number;
    return true;
}

bool parse_choice(const struct option_value *value, struct error *err)
{
    const char *const *choices = value->spec->choices;
    char list[256] = "";
    for (unsigned i = 0; choices[i]; i++) {
        if (strcmp(choices[i], value->text) == 0) {
            memcpy(value->field, &i, sizeof i);
            return true;
        }
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    }
    return option_reject(value, err, "one of %s", list);
}
