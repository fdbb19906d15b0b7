/* Lets a program give MobFuzz objectives of its own:
 *
 *     MOBFUZZ_MAXIMIZE("queue_len", queue->length);
 *
 * The fuzzer keeps the inputs that take the value higher than any before, and breeds from them.
 * A run's value is the greatest that it reports, as a whole number; less than 0 counts as 0.
 * The name is a string literal of up to 31 letters, digits and underscores.
 *
 * MobFuzz's compilers find this header by themselves. Under any other the macro compiles to
 * nothing and the value is not evaluated, so the file may be copied into a project. */
#ifndef MOBFUZZ_H
#define MOBFUZZ_H

#ifdef __MOBFUZZ__

#ifdef __cplusplus
extern "C"
#endif
    void
    __mobfuzz_maximize(const char *name, double value);

/* The ELF note tells the fuzzer of the name before any run has reached this place. */
#define MOBFUZZ_MAXIMIZE(name, value)                                                              \
    do {                                                                                           \
        __asm__(".pushsection .note.mobfuzz, \"a\", %note\n"                                       \
                ".balign 4\n"                                                                      \
                ".long 8, 8f - 7f, 0x4d4f4280\n"                                                   \
                ".asciz \"MobFuzz\"\n"                                                             \
                "7: .asciz \"" name "\"\n"                                                         \
                "8: .balign 4\n"                                                                   \
                ".popsection\n");                                                                  \
        __mobfuzz_maximize(name, 1.0 * (value));                                                   \
    } while (0)

#else

#define MOBFUZZ_MAXIMIZE(name, value)                                                              \
    do {                                                                                           \
        (void)sizeof((value) + 0);                                                                 \
    } while (0)

#endif

#endif
