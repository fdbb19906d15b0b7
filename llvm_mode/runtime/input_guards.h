/* Limits that the kernel enforces on this process and on all that it starts. They are against
 * accidents, and no sandbox. Each ends the process by input_fail if the kernel will not have it. */
#ifndef MOBFUZZ_RUNTIME_INPUT_GUARDS_H
#define MOBFUZZ_RUNTIME_INPUT_GUARDS_H

#include <stdbool.h>

/* No real socket can be made, but for pairs. Netlink is how a server lists the interfaces. */
void guard_network(bool allows_netlink);

/* Files can be changed only below the scratch folder, and below the others, which are separated by
 * colons and may be NULL. */
void guard_files(const char *scratch, const char *others);

#endif
