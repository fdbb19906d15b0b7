/* The memory that holds translated code and all that describes it. The fork server and its children
 * share it, so what one run has translated serves every later one.
 *
 * A run may be killed at any instruction. So nothing here takes a lock: a thing is built in room of
 * its own, and then published by one store. Two processes may build the same thing, harmlessly.
 *
 * It is mapped twice. Pointers lead into the writable view, which lies far from the program's
 * memory. Code runs in the other, which no stray write can change. */
#ifndef MOBFUZZ_BINARY_MODE_ARENA_H
#define MOBFUZZ_BINARY_MODE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool arena_create(void);

/* Zeroed, and never freed. */
void *arena_alloc(size_t size);

/* Room for code, apart from data. What is left from end on can be given back. */
uint8_t *arena_reserve_code(size_t size);
void arena_return_code(const uint8_t *start, size_t size, const uint8_t *end);

/* How much of the arena, from its start, is that room. */
size_t arena_code_bytes(void);

/* Begin nothing new unless this is true. It leaves a margin, so that the calls above never fail. */
bool arena_has_room(size_t size);

/* Where the processor is to find it. */
uintptr_t arena_runnable(const void *memory);

/* A pointer in 32 bits. No allocation has the offset 0. */
uint32_t arena_offset(const void *memory);
void *arena_at(uint32_t offset);

/* True if all translated code can name the address by a 32-bit distance. */
bool arena_reaches(uintptr_t address);

#endif
