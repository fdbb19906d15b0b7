/* The reset executor: one worker runs the program again and again, from just before main.
 *
 * A seccomp filter lets harmless system calls through and traps the rest. A run ends at its trapped
 * exit, where the worker records it, undoes it and jumps back. The worker can undo a short list of
 * other calls too. At any call beyond those, and at any signal, the run is *released*: it goes on
 * from that very point as an ordinary process, and the server starts another worker when it has
 * ended. So no run is ever abandoned or made twice.
 *
 *   reset.c           the worker's loop
 *   reset_filter.c    which calls go straight through
 *   reset_calls.c     what becomes of the others
 *   reset_hooks.c     how common calls reach the worker without a trap
 *   reset_shortcuts.c those of them that never reach the kernel
 *   reset_signals.c   signal state, which the kernel never sees
 *   reset_settings.c  the umask, the working folder and limits
 *   reset_timers.c    timers and the processor clock
 *   reset_threads.c   a run's threads, which take turns
 *   reset_waits.c     the calls in which they wait
 *   reset_standby.c   how a run gets out of the filter
 *   reset_frames.c    and where in the program it did
 *   reset_streams.c   buffers for output that nobody reads
 *   reset_mappings.c  mappings and the heap's end
 *   reset_reuse.c     those of them that the next run will want again
 *   reset_snapshot.c  the server's memory, and what it held
 *   reset_pages.c     finding and restoring the pages that runs write
 *   descriptors.c     open files
 *
 * Only x86-64 has it. */
#ifndef MOBFUZZ_RUNTIME_RESET_H
#define MOBFUZZ_RUNTIME_RESET_H

#include "llvm_mode/runtime/descriptors.h"
#include "llvm_mode/runtime/session.h"

struct snapshot;

/* In the server, once. Returns NULL, with the obstacle in the response, if reset cannot work. */
struct snapshot *reset_prepare(const struct session *session,
                               const struct descriptors *descriptors);

/* In a new child, whose first input is delivered. Returns once for every input, each time with the
 * process as it was at the call. stack_top is above every frame of the runtime. */
void reset_run(const struct session *session, const struct snapshot *snapshot,
               const struct descriptors *descriptors, const struct input_file *file,
               uintptr_t stack_top);

#endif
