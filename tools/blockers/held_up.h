/* A check such as `expect(a, b)` that ends the run in its own function holds up the code after its
 * call, though no link of the graph leads there from its branch. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_HELD_UP_H
#define MOBFUZZ_TOOLS_BLOCKERS_HELD_UP_H

#include "tools/blockers/state.h"

/* Gives each blocker the blocks that entries enter and, because of it, never finish. */
void find_held_up_blocks(struct blockers *blockers);

#endif
