/* --help and --version, from a command's tables. */
#include <string.h>

#include "base/options.h"
#include "config.h"

#define HELP_WIDTH  80
#define HELP_INDENT 26

/* Prints text from this column on, breaking between words, and ends the line. */
static void print_wrapped(FILE *out, int column, int indent, const char *text)
{
    bool line_has_word = false;
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (line_has_word && column + 1 + length >= HELP_WIDTH) {
            fputc('\n', out);
            column = 0;
            line_has_word = false;
        }
        int gap = line_has_word ? 1 : indent - column;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        line_has_word = true;
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static int print_names(FILE *out, const struct option_spec *row)
{
    int column = fprintf(out, "  ");
    if (row->flag)
        column += fprintf(out, "-%c%s", row->flag, row->name ? ", " : "");
    if (row->name)
        column += fprintf(out, "--%s", row->name);
    bool is_variable = !row->flag && !row->name;
    if (is_variable)
        column += fprintf(out, "%s", row->env);
    if (row->arg)
        column += fprintf(out, "%c%s", is_variable ? '=' : ' ', row->arg);
    return column;
}

static void print_row(FILE *out, const struct option_spec *row)
{
    int column = print_names(out, row);
    if (column + 2 > HELP_INDENT) {
        fputc('\n', out);
        column = 0;
    }
    char text[1024];
    if (row->env && (row->flag || row->name))
        snprintf(text, sizeof text, "%s Also %s.", row->help, row->env);
    else
        snprintf(text, sizeof text, "%s", row->help);
    print_wrapped(out, column, HELP_INDENT, text);
}

static bool same_name(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* True if an earlier row has taken one of its names. */
static bool is_shadowed(const struct command_spec *command, const struct option_spec *row)
{
    for (size_t t = 0; t < command->table_count; t++) {
        for (size_t r = 0; r < command->tables[t].count; r++) {
            const struct option_spec *other = &command->tables[t].rows[r];
            if (other == row)
                return false;
            if ((row->flag && row->flag == other->flag) || same_name(row->name, other->name) ||
                same_name(row->env, other->env))
                return true;
        }
    }
    return false;
}

bool options_row_is_shown(const struct command_spec *command, const struct option_spec *row)
{
    return row->help && !is_shadowed(command, row);
}

static void print_table(FILE *out, const struct command_spec *command,
                        const struct option_table *table)
{
    if (table->title)
        fprintf(out, "\n%s:\n", table->title);
    for (size_t r = 0; r < table->count; r++)
        if (options_row_is_shown(command, &table->rows[r]))
            print_row(out, &table->rows[r]);
}

static void print_flags_without_effect(FILE *out, const struct command_spec *command)
{
    const char *heading = "\nAccepted, with no effect:";
    for (size_t t = 0; t < command->table_count; t++) {
        for (size_t r = 0; r < command->tables[t].count; r++) {
            const struct option_spec *row = &command->tables[t].rows[r];
            if (row->flag && row->notice) {
                fprintf(out, "%s -%c", heading, row->flag);
                heading = "";
            }
        }
    }
    if (!*heading)
        fputc('\n', out);
}

void options_print_help(const struct command_spec *command, FILE *out)
{
    fprintf(out, "Usage: %s %s\n\n", command->name, command->usage);
    print_wrapped(out, 0, 0, command->summary);
    if (command->table_count > 0 && !command->tables[0].title)
        fputs("\nOptions:\n", out);
    for (size_t t = 0; t < command->table_count; t++)
        print_table(out, command, &command->tables[t]);
    print_flags_without_effect(out, command);
    fputs("\n--help prints this text, and --version the version.\n", out);
}

void options_print_version(const char *command_name, FILE *out)
{
    fprintf(out, "%s " AFL_VERSION " (MobFuzz " MOBFUZZ_VERSION ")\n", command_name);
}
