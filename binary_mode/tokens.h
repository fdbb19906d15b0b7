/* Words in a file's read-only data that its code refers to, for the dictionary. */
#ifndef MOBFUZZ_BINARY_MODE_TOKENS_H
#define MOBFUZZ_BINARY_MODE_TOKENS_H

#include "binary_mode/imports.h"
#include "protocol/translator.h"

struct tokens {
    const struct dl_phdr_info *file; /* whose code is being read */
    struct imports imports;

    /* The last word that was referred to, and how many instructions ago. */
    const char *word;
    unsigned age;

    struct translator_report found;
};

/* Takes each of the file's instructions in turn, which need no operands. */
void tokens_notice(struct tokens *tokens, const struct instruction *instruction, struct span code);

void tokens_report(const struct tokens *tokens, struct translator_report *report);

#endif
