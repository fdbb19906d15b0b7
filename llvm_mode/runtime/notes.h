/* Finds our ELF notes in the program and its libraries. A note survives version scripts, stripping
 * and section garbage collection, where an exported symbol would not. */
#ifndef MOBFUZZ_LLVM_MODE_RUNTIME_NOTES_H
#define MOBFUZZ_LLVM_MODE_RUNTIME_NOTES_H

#include <stdbool.h>
#include <stdint.h>

/* Returns true to end the search. The path is "" for the program itself. */
typedef bool note_visitor(const void *content, const char *object_path);

/* Visits the notes of this type in load order. True if the visitor ended the search. */
bool notes_search(uint32_t type, note_visitor *visit);

#endif
