# The other names of afl-clang-fast: AFL's, and then AFL++'s.
COMPILER_ALIASES := afl-clang-fast++ afl-clang afl-clang++ afl-gcc afl-g++ \
    afl-cc afl-c++ afl-clang-lto afl-clang-lto++ afl-lto afl-lto++ afl-gcc-fast afl-g++-fast
