/* A manual page, from a command's tables. */
#include <ctype.h>
#include <string.h>

#include "base/options.h"
#include "config.h"

/* No text begins a line, where a dot would be a request: each follows a macro or \&. */
static void print_roff(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else
            fputc(*text, out);
    }
}

static void print_bold(FILE *out, const char *prefix, const char *name)
{
    fprintf(out, "\\fB%s", prefix);
    print_roff(out, name);
    fputs("\\fR", out);
}

static void print_row(FILE *out, const struct option_spec *row)
{
    bool is_variable = !row->flag && !row->name;
    fputs(".TP\n", out);
    if (row->flag)
        print_bold(out, "\\-", (const char[]){ row->flag, '\0' });
    if (row->name)
        print_bold(out, row->flag ? ", \\-\\-" : "\\-\\-", row->name);
    if (is_variable)
        print_bold(out, "", row->env);
    if (row->arg)
        fprintf(out, "%c\\fI%s\\fR", is_variable ? '=' : ' ', row->arg);

    fputs("\n\\&", out);
    print_roff(out, row->help);
    if (row->env && !is_variable)
        fprintf(out, "\nAlso \\fB%s\\fR.", row->env);
    fputc('\n', out);
}

/* The summary up to the end of its first clause. */
static void print_purpose(FILE *out, const char *summary)
{
    char purpose[256];
    snprintf(purpose, sizeof purpose, "%.*s", (int)strcspn(summary, ".,:;"), summary);
    purpose[0] = (char)tolower((unsigned char)purpose[0]);
    print_roff(out, purpose);
}

void options_print_man(const struct command_spec *command, FILE *out)
{
    fputs(".TH ", out);
    for (const char *letter = command->name; *letter; letter++)
        fputc(toupper((unsigned char)*letter), out);
    fputs(" 1 \"\" \"MobFuzz " MOBFUZZ_VERSION "\"\n.nh\n.ad l\n.SH NAME\n", out);
    print_roff(out, command->name);
    fputs(" \\- ", out);
    print_purpose(out, command->summary);
    fputs("\n.SH SYNOPSIS\n", out);
    print_bold(out, "", command->name);
    fputc(' ', out);
    print_roff(out, command->usage);
    fputs("\n.SH DESCRIPTION\n\\&", out);
    print_roff(out, command->summary);
    fputs(command->table_count > 0 ? "\n.SH OPTIONS\n" : "\n", out);

    for (size_t t = 0; t < command->table_count; t++) {
        const struct option_table *table = &command->tables[t];
        if (table->title && strcmp(table->title, "Options") != 0)
            fprintf(out, ".SS %s\n", table->title);
        for (size_t r = 0; r < table->count; r++)
            if (options_row_is_shown(command, &table->rows[r]))
                print_row(out, &table->rows[r]);
    }
    fputs(
        ".SH SEE ALSO\nThe MobFuzz manual, which begins at \\fIshare/doc/mobfuzz/README.md\\fR.\n",
        out);
}
