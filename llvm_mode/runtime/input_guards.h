/* Limits that the kernel enforces on this process and on all that it starts. They are against
 * accidents, and no sandbox. Each ends the process by input_fail if the kernel will not have it. */
#ifndef MOBFUZZ_RUNTIME_INPUT_GUARDS_H
#define MOBFUZZ_RUNTIME_INPUT_GUARDS_H

#include "protocol/input_kind.h"

/* See protocol/network_guard.h. */
void guard_network(enum input_kind kind);

/* Files can be changed only below the scratch folder, and below the others, which are separated by
 * colons and may be NULL. There must be no other thread yet, since it would stay free. */
void guard_files(const char *scratch, const char *others);

#endif
