/* Buffers for a worker's stdout and stderr, which save a talkative program most of its system
 * calls. Nobody reads either stream while a run goes well. */
#ifndef MOBFUZZ_RUNTIME_RESET_STREAMS_H
#define MOBFUZZ_RUNTIME_RESET_STREAMS_H

#include "llvm_mode/runtime/session.h"

/* After the snapshot, so that the buffers are not restored. No run can read what an earlier one
 * left in them, since each stream's own position is. */
void streams_buffer(const struct session *session);

/* Writes out what stderr holds, and lets it be unbuffered again. For when the run may be about to
 * die, to fork, or to send stderr somewhere that is read. */
void streams_unbuffer_stderr(void);

#endif
