/* The harness's part in libFuzzer's command line. protocol/libfuzzer.h has the whole picture. Both
 * functions take what LLVMFuzzerInitialize has left of argv, and return the exit status. */
#ifndef MOBFUZZ_HARNESS_COMMAND_LINE_H
#define MOBFUZZ_HARNESS_COMMAND_LINE_H

/* Prints help, runs files, or becomes the fuzzer. */
int command_line_follow(char *const *argv);

/* Runs that fuzzer's inputs. */
int command_line_serve(char *const *argv);

#endif
