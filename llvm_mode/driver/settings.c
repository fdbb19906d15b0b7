#include "llvm_mode/driver/settings.h"

#include <stdlib.h>

bool compiler_settings_read(struct compiler_settings *settings, const struct arguments *flags,
                            struct error *err)
{
    (void)flags;
    (void)err;
    *settings = (struct compiler_settings){
        .c_compiler = getenv("AFL_CC"),
        .cxx_compiler = getenv("AFL_CXX"),
        .helper_folder = getenv("AFL_PATH"),
        .asan = getenv("AFL_USE_ASAN"),
        .msan = getenv("AFL_USE_MSAN"),
        .ubsan = getenv("AFL_USE_UBSAN"),
        .dont_optimize = getenv("AFL_DONT_OPTIMIZE"),
        .instrument_percent = 100,
    };
    return true;
}
