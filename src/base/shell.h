/* Writes words so that a shell reads them back unchanged. */
#ifndef MOBFUZZ_BASE_SHELL_H
#define MOBFUZZ_BASE_SHELL_H

#include "base/memory.h"

/* Appends the text before as it is, and then the word: in quotes if it needs them, or always. */
void shell_append(struct text_buffer *line, const char *before, const char *word);
void shell_append_quoted(struct text_buffer *line, const char *before, const char *word);

#endif
