#include "binary_mode/tokens.h"

#include <string.h>

#include "binary_mode/twins.h"

#define WORD_MIN_BYTES 2u
#define WORD_MAX_BYTES 32u

/* A word is taken for an argument of a call that comes this soon after it. */
#define ARGUMENT_MAX_AGE 8u

/* How much can be read from the address on. 0 unless it is in a read-only segment of the file. */
static size_t bytes_from(const struct dl_phdr_info *file, uintptr_t address)
{
    for (unsigned i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        uintptr_t offset = address - file->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz &&
            (segment->p_flags & (PF_R | PF_W)) == PF_R)
            return segment->p_memsz - offset;
    }
    return 0;
}

/* A program that is not position-independent has its addresses as plain constants. */
static const char *word_named_by(const struct dl_phdr_info *file,
                                 const struct instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    uintptr_t address = info->mnemonic == ZYDIS_MNEMONIC_LEA   ? instruction->datum
                        : info->mnemonic == ZYDIS_MNEMONIC_MOV ? info->raw.imm[0].value.u
                                                               : 0;
    size_t room = address ? bytes_from(file, address) : 0;
    size_t length = room ? strnlen((const char *)address, room) : 0;
    bool is_word = length < room && length >= WORD_MIN_BYTES && length <= WORD_MAX_BYTES;
    return is_word ? (const char *)address : NULL;
}

static void add(struct translator_report *found, const char *word)
{
    size_t length = strlen(word);
    uint8_t *record = found->tokens + found->tokens_size;
    if (length + 2 > sizeof found->tokens - found->tokens_size)
        return;
    record[0] = (uint8_t)length;
    memcpy(record + 1, word, length + 1);
    if (!memmem(found->tokens, found->tokens_size, record, 1 + length))
        found->tokens_size += 1 + (uint32_t)length;
}

void tokens_notice(struct tokens *tokens, const struct instruction *instruction, struct span code)
{
    const char *word = word_named_by(tokens->file, instruction);
    tokens->age++;
    if (word) {
        tokens->word = word;
        tokens->age = 0;
    }
    if (instruction->flow != FLOW_CALL)
        return;

    if (tokens->word && tokens->age <= ARGUMENT_MAX_AGE &&
        twin_of(imports_callee(&tokens->imports, instruction, code)))
        add(&tokens->found, tokens->word);
    tokens->word = NULL;
}

void tokens_report(const struct tokens *tokens, struct translator_report *report)
{
    report->tokens_size = tokens->found.tokens_size;
    memcpy(report->tokens, tokens->found.tokens, tokens->found.tokens_size);
}
