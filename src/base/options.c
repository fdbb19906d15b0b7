#include "base/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/options_spelling.h"
#include "base/text.h"

/* A row, with the table's field for it. */
struct slot {
    const struct option_spec *spec;
    void *field;
    bool from_variable;
    bool from_argument;
};

enum question { QUESTION_NONE, QUESTION_HELP, QUESTION_VERSION };

struct parser {
    const struct command_spec *command;
    struct slot *slots;
    size_t slot_count;
    char *const *next; /* the first argument not yet read */
    enum question question;
    const char *help_form;
};

static void make_slots(struct parser *parser)
{
    const struct command_spec *command = parser->command;
    size_t capacity = 0;
    for (size_t t = 0; t < command->table_count; t++) {
        const struct option_table *table = &command->tables[t];
        parser->slots = memory_grow(parser->slots, &capacity, parser->slot_count + table->count,
                                    sizeof *parser->slots);
        for (size_t r = 0; r < table->count; r++) {
            struct slot *slot = &parser->slots[parser->slot_count++];
            slot->spec = &table->rows[r];
            slot->field = slot->spec->parse ? (char *)table->fields + slot->spec->offset : NULL;
        }
    }
}

static struct slot *find_flag(const struct parser *parser, char flag)
{
    for (size_t i = 0; i < parser->slot_count; i++)
        if (parser->slots[i].spec->flag == flag)
            return &parser->slots[i];
    return NULL;
}

static struct slot *find_long_option(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < parser->slot_count; i++)
        if (parser->slots[i].spec->name && strcmp(parser->slots[i].spec->name, name) == 0)
            return &parser->slots[i];
    return NULL;
}

static struct slot *find_variable(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < parser->slot_count; i++)
        if (parser->slots[i].spec->env && strcmp(parser->slots[i].spec->env, name) == 0)
            return &parser->slots[i];
    return NULL;
}

static bool point_to_help(const struct parser *parser, struct error *err)
{
    return error_remedy(err, "%s --help", parser->command->name);
}

static bool apply(const struct slot *slot, const char *name, const char *text, struct error *err)
{
    const struct option_spec *spec = slot->spec;
    if (spec->refusal) {
        error_set(err, "Unsupported option", "MobFuzz does not have what %s asks for", name);
        return error_remedy(err, "%s", spec->refusal);
    }
    if (spec->notice) {
        log_step("%s has no effect: %s.", name, spec->notice);
        return true;
    }
    if (spec->warning) {
        log_warning("%s is ignored: %s.", name, spec->warning);
        return true;
    }
    struct option_value value = { .spec = spec, .name = name, .text = text, .field = slot->field };
    return spec->parse(&value, err);
}

/* attached is the value that came in the same argument as the name, or NULL. */
static bool apply_argument(struct parser *parser, struct slot *slot, const char *name,
                           const char *attached, struct error *err)
{
    const struct option_spec *spec = slot->spec;
    if (slot->from_argument && !spec->repeatable && !spec->notice) {
        error_set(err, "Repeated option", "%s was given more than once", name);
        return error_remedy(err, "keep the one that you meant");
    }
    slot->from_argument = true;

    if (!spec->arg && attached) {
        error_set(err, "Bad option value", "%s takes no value, but was given '%s'", name, attached);
        return point_to_help(parser, err);
    }
    if (!spec->arg)
        return apply(slot, name, "", err);
    if (attached)
        return apply(slot, name, attached, err);
    if (!*parser->next || strcmp(*parser->next, "--") == 0) {
        error_set(err, "Missing option value", "%s needs a value: %s %s", name, name, spec->arg);
        return point_to_help(parser, err);
    }
    return apply(slot, name, *parser->next++, err);
}

/* rest is what follows the flag in its argument. */
static bool lacks_its_number(const struct parser *parser, const struct slot *slot, const char *rest)
{
    const char *value = *rest ? rest : *parser->next;
    return slot->spec->needs_number && !(value && isdigit((unsigned char)*value));
}

static bool read_flags(struct parser *parser, const char *flags, struct error *err)
{
    for (; *flags && !parser->question; flags++) {
        const char name[] = { '-', *flags, '\0' };
        const char *rest = flags + 1;
        struct slot *slot = find_flag(parser, *flags);
        if (slot && !lacks_its_number(parser, slot, rest)) {
            if (slot->spec->arg)
                return apply_argument(parser, slot, name, *rest ? rest : NULL, err);
            if (!apply_argument(parser, slot, name, NULL, err))
                return false;
        } else if (*flags == 'h' || *flags == 'V') {
            parser->question = *flags == 'h' ? QUESTION_HELP : QUESTION_VERSION;
        } else {
            error_set(err, "Unknown option", "%s has no option %s", parser->command->name, name);
            return point_to_help(parser, err);
        }
    }
    return true;
}

static bool reject_long_option(const struct parser *parser, const char *name, struct error *err)
{
    struct spelling spelling = spelling_start(name + 2);
    spelling_consider(&spelling, "help");
    spelling_consider(&spelling, "version");
    for (size_t i = 0; i < parser->slot_count; i++)
        spelling_consider(&spelling, parser->slots[i].spec->name);

    error_set(err, "Unknown option", "%s has no option %s", parser->command->name, name);
    return spelling.best ? error_remedy(err, "--%s", spelling.best) : point_to_help(parser, err);
}

static bool read_long_option(struct parser *parser, const char *argument, struct error *err)
{
    size_t length = strcspn(argument, "=");
    char name[SPELLING_MAX_LENGTH];
    snprintf(name, sizeof name, "%.*s", (int)length, argument);

    struct slot *slot = find_long_option(parser, name + 2);
    if (slot)
        return apply_argument(parser, slot, name, argument[length] ? argument + length + 1 : NULL,
                              err);
    parser->help_form = argument + length + (argument[length] != '\0');
    if (strcmp(name, "--help") == 0)
        parser->question = QUESTION_HELP;
    else if (strcmp(name, "--version") == 0)
        parser->question = QUESTION_VERSION;
    else
        return reject_long_option(parser, name, err);
    return true;
}

static bool is_option(const char *argument)
{
    return argument && argument[0] == '-' && argument[1] != '\0';
}

static bool read_arguments(struct parser *parser, struct error *err)
{
    const char **folder = parser->command->folder;
    while (*parser->next && (is_option(*parser->next) || (folder && !*folder)) &&
           !parser->question) {
        const char *argument = *parser->next++;
        if (folder && !is_option(argument)) {
            *folder = argument;
            continue;
        }
        if (strcmp(argument, "--") == 0)
            break;
        bool ok = argument[1] == '-' ? read_long_option(parser, argument, err)
                                     : read_flags(parser, argument + 1, err);
        if (!ok)
            return false;
    }
    return true;
}

static bool read_variables(struct parser *parser, struct error *err)
{
    for (size_t i = 0; i < parser->slot_count; i++) {
        struct slot *slot = &parser->slots[i];
        const char *name = slot->spec->env;
        if (!name || slot->from_argument || find_variable(parser, name) != slot)
            continue;
        const char *text = getenv(name);
        if (!text || (slot->spec->arg && !*text))
            continue;
        slot->from_variable = true;
        if (!apply(slot, name, text, err))
            return false;
    }
    return true;
}

static bool check_required(const struct parser *parser, struct error *err)
{
    for (size_t i = 0; i < parser->slot_count; i++) {
        const struct slot *slot = &parser->slots[i];
        const struct option_spec *spec = slot->spec;
        if (!spec->required || slot->from_argument || slot->from_variable)
            continue;
        if (spec->flag)
            error_set(err, "Missing option", "-%c %s is required", spec->flag, spec->arg);
        else
            error_set(err, "Missing option", "--%s %s is required", spec->name, spec->arg);
        return error_remedy(err, "%s %s", parser->command->name, parser->command->usage);
    }
    return true;
}

static bool check_operands(const struct parser *parser, struct error *err)
{
    const struct command_spec *command = parser->command;
    if (command->folder && !*command->folder)
        error_set(err, "Missing argument", "%s needs a campaign's output folder", command->name);
    else if (*parser->next && !command->operand)
        error_set(err, "Unexpected argument", "'%s' is not an option", *parser->next);
    else if (!*parser->next && command->operand && !command->operand_is_optional)
        error_set(err, "Missing argument", "%s needs %s", command->name, command->operand);
    else
        return true;
    return error_remedy(err, "%s %s", command->name, command->usage);
}

void options_print(const struct command_spec *command, const char *form, FILE *out)
{
    if (strcmp(form, "man") == 0)
        options_print_man(command, out);
    else if (strcmp(form, "bash") == 0)
        options_print_completion(command, out);
    else
        options_print_help(command, out);
}

static enum options_result parse(struct parser *parser, struct error *err)
{
    bool wants_file = *parser->next && starts_with(*parser->next, "--help=");
    if (parser->command->greets && !wants_file) {
        options_print_version(parser->command->name, log_stream());
        fflush(log_stream());
    }
    if (!read_arguments(parser, err))
        return OPTIONS_FAILED;
    if (parser->question == QUESTION_HELP)
        options_print(parser->command, parser->help_form, stdout);
    if (parser->question == QUESTION_VERSION && !parser->command->greets)
        options_print_version(parser->command->name, stdout);
    if (parser->question)
        return OPTIONS_ANSWERED;

    bool ok =
        read_variables(parser, err) && check_required(parser, err) && check_operands(parser, err);
    if (ok)
        options_warn_of_unknown_variables(parser->command);
    return ok ? OPTIONS_PARSED : OPTIONS_FAILED;
}

enum options_result options_parse(const struct command_spec *command, int argc, char *const *argv,
                                  char *const **operands, struct error *err)
{
    struct parser parser = { .command = command,
                             .help_form = "",
                             .next = argc > 0 ? argv + 1 : argv };
    make_slots(&parser);
    enum options_result result = parse(&parser, err);
    free(parser.slots);

    if (result == OPTIONS_FAILED && argc <= 1)
        options_print_help(command, log_stream());
    *operands = parser.next;
    return result;
}
