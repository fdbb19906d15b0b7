/* Picks the one line that best says what went wrong, from a crash's report and the program's own
 * last words. */
#ifndef MOBFUZZ_TOOLS_TRIAGE_MESSAGE_H
#define MOBFUZZ_TOOLS_TRIAGE_MESSAGE_H

#include "tools/triage/crash.h"

/* Sets the message, unless there is one. It may show that an abort is of a more exact kind. */
void message_find(struct crash *crash);

#endif
