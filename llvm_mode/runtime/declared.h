/* The objectives that a program declares with include/mobfuzz.h. */
#ifndef MOBFUZZ_LLVM_MODE_RUNTIME_DECLARED_H
#define MOBFUZZ_LLVM_MODE_RUNTIME_DECLARED_H

#include "protocol/channel.h"

/* Lists their names in the response, and from now on notes the values of those that are pursued. */
void declared_attach(struct channel *channel);

void declared_maximize(const char *name, double value);

#endif
