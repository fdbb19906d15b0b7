/* What afl-triage writes into a bug's folder. Only the first is an input, so a search for inputs
 * passes over the rest. */
#ifndef MOBFUZZ_BASE_TICKET_FILES_H
#define MOBFUZZ_BASE_TICKET_FILES_H

#define TICKET_INPUT  "input" /* with the campaign's extension */
#define TICKET_TEXT   "ticket.md"
#define TICKET_REPORT "report.txt"
#define TICKET_SCRIPT "repeat.sh"

#endif
