/* What a compiler command line asks for. The driver adds flags only for the steps that will run,
 * so that a build system's probes get the plain compiler's answers. */
#ifndef MOBFUZZ_DRIVER_REQUEST_H
#define MOBFUZZ_DRIVER_REQUEST_H

#include <stdbool.h>

#include "llvm_mode/driver/arguments.h"

struct request {
    /* The user's arguments, less libFuzzer's sanitizers and archive, whose work we take over. */
    struct arguments arguments;

    bool reads_source;    /* C, C++ or a relative, or assembly that needs the preprocessor */
    bool compiles;        /* some input is more than assembly or an object */
    bool only_preprocess; /* -E, -M or -MM */
    bool links;           /* the result is an executable or a shared library */

    bool shared;
    bool without_libc;    /* -nostdlib and the like */
    bool names_runtime;   /* afl-llvm-rt.o is already among the inputs */
    bool wants_harness;   /* -fsanitize=fuzzer */
    bool wants_libfuzzer; /* its archive was named, and is to be replaced by ours */
    bool names_harness;   /* one of our two archives is among the inputs */
    bool uses_libcxx;     /* -stdlib=libc++ */
    bool wants_leaks;     /* -fsanitize=leak */
    bool sets_optimization;
    bool sets_fortify;
    bool is_probe;           /* its files are named as configure, CMake and Meson name theirs */
    const char *narrow_flag; /* -m32 or the like, if in force */
};

/* The command line comes without the program's name, and with response files expanded. Release
 * the result's arguments. */
struct request request_from_command_line(const struct arguments *command_line);

#endif
