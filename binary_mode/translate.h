/* Copies the program's code, with probes, as runs reach it.
 *
 * Only what the processor is about to execute is taken for code, and the original is never changed.
 * The stack and every pointer hold original addresses. So jump tables, data among the code, longjmp
 * and exceptions need no care, and a run can go on in the original at any instruction. */
#ifndef MOBFUZZ_BINARY_MODE_TRANSLATE_H
#define MOBFUZZ_BINARY_MODE_TRANSLATE_H

#include "binary_mode/modules.h"

void translate_set_up(void);

/* What to run in place of the code at the address. All that follows from there is translated too,
 * and so is the caller once it returns. */
uintptr_t translate(uintptr_t address, enum version version);

#endif
