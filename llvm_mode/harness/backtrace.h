/* The stack of a dying harness, in the sanitizers' form, also where it is built without one. */
#ifndef MOBFUZZ_HARNESS_BACKTRACE_H
#define MOBFUZZ_HARNESS_BACKTRACE_H

/* Begins at the frame with this return address, since tools tell crashes apart by the first few
 * and those before it are ours. Without a sanitizer, the names come from addr2line. */
void backtrace_print(int fd, const void *first);

/* Loads the unwinder, which cannot be done once the heap is broken or locked. */
void backtrace_prepare(void);

#endif
