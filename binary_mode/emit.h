/* Writes x86-64 code into the arena. Unless it says otherwise, a sequence changes no register, no
 * flag, and none of the 128 bytes below the stack pointer, which a function may be using. */
#ifndef MOBFUZZ_BINARY_MODE_EMIT_H
#define MOBFUZZ_BINARY_MODE_EMIT_H

#include "binary_mode/decode.h"

#define RED_ZONE_BYTES 128

struct code {
    uint8_t *at; /* in the arena's writable view */
};

/* The program itself lies too far from the arena for a distance of 32 bits. So its data is named
 * through the GS register, which Linux programs do not use. This points that at the program. */
bool emit_set_up(uintptr_t programs_base);

#define EMIT(code, literal) emit_bytes(code, literal, sizeof(literal) - 1)
void emit_bytes(struct code *code, const void *bytes, size_t size);
void emit_u32(struct code *code, uint32_t value);

/* The distance to the target, in an instruction that has so many bytes after it. */
void emit_distance(struct code *code, uintptr_t target, unsigned bytes_after);

void emit_move_stack(struct code *code, int32_t bytes);
void emit_push_constant(struct code *code, uint64_t value);

/* Where a jump, branch or call holds its distance. Until that is set, it must not be taken. */
struct jump {
    uint8_t *distance;
};
struct jump emit_jump(struct code *code);
struct jump emit_call(struct code *code);
struct jump emit_branch_if_above(struct code *code);
struct jump emit_branch_like(struct code *code, const struct instruction *branch);

/* Safe while other threads are running the jump. */
void jump_set(struct jump jump, uintptr_t target);

/* Between these two, code may change the flags. */
void emit_save_flags(struct code *code);
void emit_restore_flags(struct code *code);

/* The two below return false, and emit nothing, if the operand cannot be named from here. */

/* What the instruction would do at its own address. It is no transfer. */
bool emit_copy(struct code *code, const struct instruction *instruction);

/* Pushes where an indirect jump or call leads. The stack pointer is lower by now than it expects.
 */
bool emit_push_target(struct code *code, const struct instruction *transfer, int32_t lower_bytes);

#endif
