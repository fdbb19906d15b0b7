/* --input argv: the input's messages follow the program's own arguments. The runs start at main, in
 * a scratch folder that is emptied before each, and can change no file outside it. */
#ifndef MOBFUZZ_RUNTIME_INPUT_ARGV_H
#define MOBFUZZ_RUNTIME_INPUT_ARGV_H

void argv_install(void);

#endif
