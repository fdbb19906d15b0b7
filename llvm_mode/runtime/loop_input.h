/* Standard input in a persistent loop. The descriptor is rewound for each turn, but a stream on top
 * of it remembers that it has met the end, and would give every later turn nothing. */
#ifndef MOBFUZZ_RUNTIME_LOOP_INPUT_H
#define MOBFUZZ_RUNTIME_LOOP_INPUT_H

#include "llvm_mode/runtime/session.h"

/* Makes stdin read afresh. Other streams, such as std::cin, are out of our reach, so a turn that
 * has read nothing where the first did is reported as OBSTACLE_DEAF_LOOP. */
void loop_input_end_turn(const struct session *session);

#endif
