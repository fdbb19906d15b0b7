/* The one parser of command lines and environment variables. A command describes its settings as
 * tables of rows; parsing, --help and the advice on mistyped names all come from those.
 *
 * Short flags cluster (-qe) and take attached values (-mnone). Long options take "=value" or the
 * next argument. Parsing ends at "--" or at the first argument that is not an option. A row's
 * variable is read unless the command line has given that row. Every command also gets -h, --help,
 * -V and --version, and --help=man and --help=bash for its manual page and its completion.
 */
#ifndef MOBFUZZ_BASE_OPTIONS_H
#define MOBFUZZ_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* One setting as the user gave it. */
struct option_value {
    const struct option_spec *spec;
    const char *name; /* as typed: "-t", "--round" or "AFL_TMPDIR" */
    const char *text; /* lasts as long as the process; "" for a switch on the command line */
    void *field;      /* where the result goes */
};

typedef bool option_parser(const struct option_value *value, struct error *err);

struct option_spec {
    /* Its names, of which there is at least one. */
    const char *name; /* of the long option, without the dashes */
    const char *env;  /* counts as unset if it is empty and the row takes a value */
    char flag;

    bool required;
    bool repeatable;   /* otherwise giving it twice is an error */
    bool needs_number; /* the flag means this row only if a digit follows, as for -V */

    const char *arg; /* what --help calls the value; NULL for a switch */
    option_parser *parse;
    size_t offset; /* of the field, in the table's struct */

    /* For the parsers that say so. */
    double min, max;
    const char *const *choices; /* ends in NULL */

    /* A row has one of these four. Only those with help have a parser. */
    const char *help;    /* whole sentences */
    const char *notice;  /* it is accepted and does nothing, for this reason */
    const char *warning; /* the same, but results may differ from what the user expects */
    const char *refusal; /* it is an error, with this remedy */
};

struct option_table {
    const char *title; /* its heading in --help; NULL continues the table before */
    const struct option_spec *rows;
    size_t count;
    void *fields; /* the struct that the rows fill, already holding the defaults */
};

struct command_spec {
    const char *name;
    const char *usage;   /* what follows the name: "[options] -- program [arguments]" */
    const char *summary; /* whole sentences */
    const struct option_table *tables; /* if two rows have the same name, the first has it */
    size_t table_count;

    /* Arguments after the options. */
    const char *operand; /* what the first is, such as "a program to run"; NULL if there are none */
    bool operand_is_optional;

    /* If not NULL, a folder comes before those, and goes here. Options may stand on either side. */
    const char **folder;

    /* Unknown variables that begin with this cannot be meant for another command. NULL claims
     * none, and "" all that lie outside the compilers' and QEMU's families. */
    const char *variable_prefix;

    bool greets; /* its log always begins with the version line */
};

enum options_result {
    OPTIONS_PARSED,
    OPTIONS_ANSWERED, /* help or the version went to standard output: exit with 0 */
    OPTIONS_FAILED,   /* report err */
};

/* Fills the tables' structs from the environment and argv, and points *operands at the rest of
 * argv, which ends in NULL. A command that is wrongly given no arguments at all prints its help to
 * the log's stream before it fails. */
enum options_result options_parse(const struct command_spec *command, int argc, char *const *argv,
                                  char *const **operands, struct error *err);

/* The form is "" for the text of --help, "man" or "bash". */
void options_print(const struct command_spec *command, const char *form, FILE *out);
void options_print_help(const struct command_spec *command, FILE *out);
void options_print_man(const struct command_spec *command, FILE *out);
void options_print_completion(const struct command_spec *command, FILE *out);

/* False for a row without help, or whose name an earlier row has taken. */
bool options_row_is_shown(const struct command_spec *command, const struct option_spec *row);

void options_print_version(const char *command_name, FILE *out);

/* Warns of each AFL_ or MOBFUZZ_ variable that none of our commands reads, if this one claims it or
 * reads one of a like name. options_parse calls it. AFL_IGNORE_UNKNOWN_ENVS turns it off. */
void options_warn_of_unknown_variables(const struct command_spec *command);

/* Parsers, with the type of field that each fills. Numbers are decimal, and lie between the row's
 * min and max; a max of 0 is the type's own. */

option_parser parse_switch;    /* bool. As in AFL, any value of a variable turns it on, but that
                                  of a long option is off when it is empty or 0. */
option_parser parse_text;      /* const char *, which may be empty */
option_parser parse_path;      /* const char *, which may not */
option_parser parse_path_list; /* struct path_list, for a repeatable row */
option_parser parse_u32;       /* uint32_t */
option_parser parse_u64;       /* uint64_t */
option_parser parse_real;      /* double. Both bounds apply, even if 0. */
option_parser parse_choice;    /* an enum or an unsigned: the index in the row's choices */

#define PATH_LIST_MAX 64

struct path_list {
    const char *paths[PATH_LIST_MAX];
    size_t count;
};

/* For parsers of your own. */

/* Says that the value is bad and what is wanted instead, such as "a number of seconds". Returns
 * false. */
bool option_reject(const struct option_value *value, struct error *err, const char *wanted_format,
                   ...) __attribute__((format(printf, 3, 4)));

/* Reads the decimal digits that text starts with, and returns what follows them. NULL if there are
 * none, or too many for the type. */
const char *option_read_number(const char *text, uint64_t *number);

#endif
