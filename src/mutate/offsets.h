/* Many binary formats find their parts by offsets from the start of the file, so an insertion
 * breaks all that comes after it. This guesses which fields those are. */
#ifndef MOBFUZZ_MUTATE_OFFSETS_H
#define MOBFUZZ_MUTATE_OFFSETS_H

#include <stdbool.h>
#include <stddef.h>

#include "mutate/mutation.h"

/* Prepares for so many bytes to be inserted just after the position. A 32-bit field that points
 * beyond it is raised by as much, and so is a length that follows an offset and spans it. Returns
 * false if there is no such field. */
bool offsets_make_room(struct input *input, size_t at, size_t added, bool big_endian);

#endif
