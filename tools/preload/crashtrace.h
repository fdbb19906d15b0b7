/* What afl-triage and libcrashtrace.so agree on. The library writes stacks as a sanitizer would,
 * each under a heading, to files in a folder. Their names end in the process id. */
#ifndef MOBFUZZ_TOOLS_PRELOAD_CRASHTRACE_H
#define MOBFUZZ_TOOLS_PRELOAD_CRASHTRACE_H

#include <signal.h>

#define TRACE_LIBRARY         "libcrashtrace.so"
#define TRACE_FOLDER_VARIABLE "MOBFUZZ_TRACE_FOLDER"

/* A run that has grown by this many bytes is sampled while it grows on. */
#define TRACE_GROWTH_VARIABLE "MOBFUZZ_TRACE_GROWTH"

/* Tells a run that its time is up. It is sampled from then until it is killed. */
#define TRACE_LATE_SIGNAL (SIGRTMAX - 3)

/* The stack at a fatal signal. */
#define TRACE_CRASH_FILE "crash"
#define TRACE_WILD_CALL  "It called through a bad pointer."

/* Samples. A late run has one for each thread that waits, or many of a thread that runs. */
#define TRACE_SAMPLES_FILE "samples"
#define TRACE_GROWING      "Taking memory:"
#define TRACE_RUNNING      "Running:"
#define TRACE_WAITING      "Waiting:"
#define TRACE_JOINING      "Waiting for another thread to end:"

#endif
