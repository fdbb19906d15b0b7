/* The code of the program and of each library, and where its instructions have been translated to.
 *
 * A module is one file at one address. Its record is in the arena and outlasts the run that loaded
 * it, while another run may have another file there. So each process also knows which are present.
 */
#ifndef MOBFUZZ_BINARY_MODE_MODULES_H
#define MOBFUZZ_BINARY_MODE_MODULES_H

#include <stdatomic.h>

#include "binary_mode/counters.h"
#include "binary_mode/imports.h"

/* Code is translated twice, so that other runs pay nothing for the logging of comparisons. */
enum version { VERSION_QUIET, VERSION_LOGGING, VERSION_COUNT };

struct module {
    struct span code;
    struct imports imports;
    uint64_t path_hash;
    uint32_t number;
    bool is_covered;
    struct counters counters; /* if it is covered */
    _Atomic uint32_t *directories[VERSION_COUNT];
};

/* Makes records of what is loaded now, and attaches to the fuzzer. */
void modules_set_up(void);

/* Both return NULL for code that is in no file, that the program may rewrite, or that lies out of
 * reach. The first also does for a module that this process has not been in since it last forgot.
 */
struct module *modules_present_at(uintptr_t address);
struct module *modules_find(uintptr_t address);

/* Call it whenever a file is loaded or unloaded. */
void modules_forget(void);

/* A word that holds minus the start of the module's code while it is present, and otherwise a
 * value that gives no small number when an address is added. */
const uint64_t *module_bias(const struct module *module);

/* The offset in the arena of the instruction's translation; 0 if it has none. */
_Atomic uint32_t *module_translation(struct module *module, enum version version,
                                     uintptr_t address);

#endif
