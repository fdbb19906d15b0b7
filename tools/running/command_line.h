/* What the main files of the companion commands share. */
#ifndef MOBFUZZ_TOOLS_RUNNING_COMMAND_LINE_H
#define MOBFUZZ_TOOLS_RUNNING_COMMAND_LINE_H

#include <stdlib.h>

#include "base/memory.h"
#include "executor/target_options.h"

/* In an option's row: the field of the command's own struct settings, and its parser. */
#define FIELD(member, parser) .parse = (parser), .offset = offsetof(struct settings, member)

/* Returns the operands. Ends the process if the user asked for help, or made a mistake. */
static inline char *const *parse_or_exit(const struct command_spec *command, int argc, char **argv)
{
    struct error err;
    char *const *operands;
    enum options_result parsed = options_parse(command, argc, argv, &operands, &err);
    if (parsed != OPTIONS_PARSED)
        exit(parsed == OPTIONS_ANSWERED ? EXIT_SUCCESS : error_report(&err));
    return operands;
}

/* For a command that runs a program: it gets its own table, the target's, and the operands. */
static inline void parse_with_target(struct command_spec command, struct option_table own,
                                     struct target_config *target, int argc, char **argv)
{
    const struct option_table tables[] = { own, target_options(target) };
    command.tables = tables;
    command.table_count = COUNT_OF(tables);
    command.operand = "a program to run";
    target->argv = parse_or_exit(&command, argc, argv);
}

#endif
