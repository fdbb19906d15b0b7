/* What we use of Linux that the oldest headers we build with lack: those of Linux 5.4 and glibc
 * 2.31. The kernel that runs us may lack these too, so every caller must handle a refusal.
 * scripts/check-linux-names keeps the list complete. */
#ifndef MOBFUZZ_PROTOCOL_NEWER_LINUX_H
#define MOBFUZZ_PROTOCOL_NEWER_LINUX_H

#include <sys/mman.h>
#include <sys/syscall.h>

/* Calls this new have the same number on every processor but Alpha and MIPS. */
#ifndef SYS_close_range
#define SYS_close_range 436 /* Linux 5.9 */
#endif
#ifndef SYS_landlock_create_ruleset
#define SYS_landlock_create_ruleset 444 /* Linux 5.13 */
#endif
#ifndef SYS_landlock_add_rule
#define SYS_landlock_add_rule 445
#endif
#ifndef SYS_landlock_restrict_self
#define SYS_landlock_restrict_self 446
#endif
#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452 /* Linux 6.6 */
#endif
#ifndef SYS_faccessat2
#define SYS_faccessat2 439 /* Linux 5.8 */
#endif

#ifndef CLOSE_RANGE_CLOEXEC
#define CLOSE_RANGE_CLOEXEC (1u << 2) /* Linux 5.11 */
#endif

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* Linux 5.14 */
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 */
#endif

#endif
