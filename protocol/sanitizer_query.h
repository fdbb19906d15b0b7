/* How the fuzzer learns which sanitizer options a program has built in.
 *
 * They are what functions such as __asan_default_options return, so only the program can tell.
 * Started with this variable, it writes them to standard output, in the sanitizers' syntax and
 * order, and exits before main. */
#ifndef MOBFUZZ_PROTOCOL_SANITIZER_QUERY_H
#define MOBFUZZ_PROTOCOL_SANITIZER_QUERY_H

#define SANITIZER_QUERY_VARIABLE "__MOBFUZZ_TELL_SANITIZER_OPTIONS"

/* The answer starts after this, since a library's constructor may have printed first. */
#define SANITIZER_ANSWER_MARK "##MOBFUZZ_OPTIONS##"

/* The exit status says whether the program has __lsan_default_suppressions. */
enum { SANITIZER_ANSWER_PLAIN = 40, SANITIZER_ANSWER_SUPPRESSES = 41 };

#endif
