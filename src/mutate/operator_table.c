#include "mutate/mutation.h"

#include "mutate/operators.h"

/* Over half of the weight leaves the size alone, which binary formats need, and growing about
 * balances shrinking. The weights add up to at most HAVOC_TICKETS. Add rows at the end, for
 * format1.c. */
const struct mutation mutations[MUTATION_COUNT] = {
    { .name = "flip-bit", .weight = 14, .apply = flip_bit },
    { .name = "set-random-byte", .weight = 16, .apply = set_random_byte },
    { .name = "set-small-byte", .weight = 6, .apply = set_small_byte },
    { .name = "swap-bytes", .weight = 3, .apply = swap_bytes },
    { .name = "reverse-integer", .weight = 1, .apply = reverse_integer },
    { .name = "step-byte", .weight = 14, .apply = step_byte },
    { .name = "step-integer", .weight = 8, .apply = step_integer },
    { .name = "set-boundary-byte", .weight = 8, .apply = set_boundary_byte },
    { .name = "set-boundary-integer", .weight = 12, .apply = set_boundary_integer },
    { .name = "set-length", .weight = 4, .apply = set_length },

    { .name = "insert-byte", .weight = 8, .apply = insert_byte },
    { .name = "insert-run", .weight = 2, .apply = insert_run },
    { .name = "fill-run", .weight = 4, .apply = fill_run },
    { .name = "delete-block", .weight = 18, .apply = delete_block },
    { .name = "cut-tail", .weight = 1, .apply = cut_tail },
    { .name = "clone-block", .weight = 8, .apply = clone_block },
    { .name = "copy-block", .weight = 14, .apply = copy_block },
    { .name = "swap-blocks", .weight = 2, .apply = swap_blocks },
    { .name = "insert-from-donor", .weight = 11, .apply = insert_from_source },
    { .name = "copy-from-donor", .weight = 9, .apply = copy_from_source },
    { .name = "align-with-donor", .weight = 6, .apply = align_with_source },
    { .name = "insert-token", .weight = 11, .apply = insert_token },
    { .name = "copy-token", .weight = 11, .apply = copy_token },

    { .name = "change-number", .weight = 4, .apply = change_number },
    { .name = "replace-word", .weight = 6, .apply = replace_word },
    { .name = "set-character", .weight = 8, .apply = set_character },

    { .name = "repeat-block", .weight = 5, .apply = repeat_block, .nests = true },
    { .name = "repeat-in-place", .weight = 3, .apply = repeat_in_place, .nests = true },
    { .name = "repeat-and-relocate", .weight = 6, .apply = repeat_and_relocate, .nests = true },
    { .name = "repeat-numbered", .weight = 2, .apply = repeat_numbered, .nests = true },
    { .name = "nest-blocks", .weight = 4, .apply = nest_blocks, .nests = true },

    { .name = "insert-message", .weight = 8, .apply = insert_message, .moves_messages = true },
    { .name = "repeat-message", .weight = 4, .apply = repeat_message, .moves_messages = true },
    { .name = "replace-message", .weight = 4, .apply = replace_message, .moves_messages = true },
    { .name = "delete-message", .weight = 5, .apply = delete_message, .moves_messages = true },
    { .name = "swap-messages", .weight = 3, .apply = swap_messages, .moves_messages = true },
    { .name = "split-message", .weight = 3, .apply = split_message, .moves_messages = true },
};

void input_load(struct input *input, const uint8_t *bytes, size_t size,
                const struct mutator *mutator)
{
    size_t kept = MIN(size, mutator->max_size);
    if (kept > 0)
        memmove(input->bytes, bytes, kept);
    if (kept < mutator->min_size)
        memset(input->bytes + kept, 0, mutator->min_size - kept);
    input->size = MAX(kept, mutator->min_size);
}
