/* Work that nearly every run would repeat, done once before the fork server starts. None of it
 * changes which of the program's own code runs. */
#ifndef MOBFUZZ_RUNTIME_WARM_UP_H
#define MOBFUZZ_RUNTIME_WARM_UP_H

void warm_up(void);

#endif
