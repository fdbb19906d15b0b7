/* Work that nearly every run would repeat, done once before the fork server starts. None of it
 * changes which of the program's own code runs. */
#ifndef MOBFUZZ_RUNTIME_WARM_UP_H
#define MOBFUZZ_RUNTIME_WARM_UP_H

void warm_up(void);

/* Work that pays only under reset. It leaves memory in so many places that a fork, which copies
 * the page tables of each, takes three times as long. */
void warm_up_for_reset(void);

#endif
