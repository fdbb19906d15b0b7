/* Lets a worker see libc's commonest system calls before the kernel does, and at a hundredth of a
 * trap's cost. The instructions that lead up to such a call are replaced by a jump to a stub, which
 * repeats them and takes the present route. The call's own instruction stays where it was.
 *
 * Code of another shape, as in a static program, is left alone. A hook uses none of the program's
 * stack, and changes only the registers that the kernel would. */
#ifndef MOBFUZZ_RUNTIME_RESET_HOOKS_H
#define MOBFUZZ_RUNTIME_RESET_HOOKS_H

#include <signal.h>
#include <stdbool.h>

#include "llvm_mode/runtime/reset_call.h"
#include "llvm_mode/runtime/reset_snapshot.h"

enum route {
    ROUTE_LIBC,    /* back to libc's instruction, as if there were no hook */
    ROUTE_STUB,    /* to the stub's own, by whose address a filter knows a call that was seen */
    ROUTE_HANDLER, /* to the handler, and then to the stub's instruction unless that returns true */
};

/* Changes libc's code, so no other thread may exist. The route starts as ROUTE_LIBC. */
void hooks_install(void);

/* For a translator, which makes stubs of its own in this range, and leaves libc as it is. A stub
 * points R11 at its call and jumps through the word that this returns. The route leads back to the
 * call, to 2 bytes past it, or for ROUTE_LIBC to 7 past it. */
const volatile void *hooks_lend(struct range stubs);

/* Where the stubs are; empty if there are none. */
struct range hooks_stubs(void);

/* False if libc makes read, and so its other calls that can block, by code of another shape. */
bool hooks_see_reading(void);

/* The handler runs on a stack of its own, which only one thread may use. Its call has no context.
 */
bool hooks_set_handler(bool (*handler)(struct call *call));

/* Returns the route that held before. */
enum route hooks_route(enum route route);

/* For a signal's context: makes a call from a stub look like libc's own, as an unwinder needs. */
void hooks_hide(ucontext_t *context);

/* While this is so of a signal's context, no other thread may have a turn. */
bool hooks_were_interrupted(const ucontext_t *context);

/* If the signal interrupted the handler, makes the context go on with libc's call instead. */
bool hooks_abandon(ucontext_t *context);

#endif
