/* The pipes, event counters and timers that a server opens as it starts are shared by all its runs.
 * One that is cut short may leave a message there, which would mislead the next. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_LEFTOVERS_H
#define MOBFUZZ_RUNTIME_SOCKET_LEFTOVERS_H

/* Before the program's own code. What it has inherited is left alone, as others may read it too. */
void leftovers_install(void);

/* At the end of the start-up: notes which descriptors have nothing to read. */
void leftovers_settle(void);

/* Before each run: empties those again. */
void leftovers_discard(void);

#endif
