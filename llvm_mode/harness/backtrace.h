/* The stack of a dying harness, in the sanitizers' form, also where it is built without one. */
#ifndef MOBFUZZ_HARNESS_BACKTRACE_H
#define MOBFUZZ_HARNESS_BACKTRACE_H

/* Without a sanitizer, the names come from addr2line. */
void backtrace_print(int fd);

/* Loads the unwinder, which cannot be done once the heap is broken or locked. */
void backtrace_prepare(void);

#endif
