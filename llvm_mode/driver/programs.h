/* Finds and starts the real tools that the compiler commands stand in for. */
#ifndef MOBFUZZ_DRIVER_PROGRAMS_H
#define MOBFUZZ_DRIVER_PROGRAMS_H

/* The executable of this process, through any symbolic links. The caller frees it. */
char *program_own_path(const char *argv0);

/* Looks a name up as the shell would, but passes over this very program, which users link into
 * PATH under names such as gcc. NULL if there is no other. The caller frees the result. */
char *program_find(const char *name);

#endif
