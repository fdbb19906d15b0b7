/* Completion for bash, from a command's tables. */
#include <string.h>

#include "base/options.h"

static void print_names(FILE *out, const struct option_spec *row, const char *separator)
{
    if (row->flag)
        fprintf(out, "-%c%s", row->flag, row->name ? separator : "");
    if (row->name)
        fprintf(out, "--%s", row->name);
}

/* With no words to offer, bash completes a file's name. */
static void print_value_case(FILE *out, const struct option_spec *row)
{
    if (!row->arg)
        return;
    fputs("    ", out);
    print_names(out, row, " | ");
    fputs(") words='", out);
    for (const char *const *choice = row->choices; choice && *choice; choice++)
        fprintf(out, "%s ", *choice);
    fputs("' ;;\n", out);
}

static void print_option_word(FILE *out, const struct option_spec *row)
{
    print_names(out, row, " ");
    fputc(' ', out);
}

static void for_each_option(const struct command_spec *command, FILE *out,
                            void (*print)(FILE *, const struct option_spec *))
{
    for (size_t t = 0; t < command->table_count; t++) {
        for (size_t r = 0; r < command->tables[t].count; r++) {
            const struct option_spec *row = &command->tables[t].rows[r];
            if ((row->flag || row->name) && options_row_is_shown(command, row))
                print(out, row);
        }
    }
}

/* It serves whichever command its file is named after, so that an alias needs only a link. */
void options_print_completion(const struct command_spec *command, FILE *out)
{
    fprintf(out,
            "_mobfuzz_%s() {\n"
            "    local word=${2#=} option=$3 words=\n"
            "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || return 0\n"
            "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
            "    case $option in\n",
            command->name);
    for_each_option(command, out, print_value_case);
    fputs("    *) [[ $word != -* ]] || words='", out);
    for_each_option(command, out, print_option_word);
    fprintf(out,
            "--help --version' ;;\n"
            "    esac\n"
            "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
            "}\n"
            "complete -o default -F _mobfuzz_%s \"${BASH_SOURCE[0]##*/}\"\n",
            command->name);
}
