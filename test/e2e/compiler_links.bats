#!/usr/bin/env bats
# Every kind of link gives a program with one runtime at work.

bats_require_minimum_version 1.5.0
load helpers
load compiler

setup() {
    enter_scratch_folder
    write_library alpha
    write_caller main.c alpha
    export LD_LIBRARY_PATH=$PWD
}

@test "a library links under every spelling of -z defs, and exports only its own names" {
    afl-clang-fast -fPIC -c alpha.c
    for flags in -Wl,-z,defs -Wl,--no-undefined -Wl,-no-undefined '-Xlinker -z -Xlinker defs'; do
        read -ra words <<<"$flags"
        afl-clang-fast -shared "${words[@]}" alpha.o -o libalpha.so
    done
    [[ $(nm -D --defined-only --format=just-symbols libalpha.so) == alpha ]]
    afl-gcc -shared -fPIC -Wl,-z,defs alpha.c -o libalpha.so
    [[ $(nm -D --defined-only --format=just-symbols libalpha.so) == alpha ]]
    run -1 afl-clang-fast -shared -fPIC -Wl,-z,defs main.c
}

@test "a library with a version script is traced inside an uninstrumented program" {
    echo 'V1 { global: alpha; local: *; };' >alpha.map
    afl-clang-fast -shared -fPIC -Wl,--version-script=alpha.map alpha.c -o libalpha.so
    plain_clang main.c -L. -lalpha
    AFL_SKIP_BIN_CHECK=1 tells_apart a x ./a.out
}

@test "a persistent program and two libraries share one map" {
    write_library beta
    cat >loop.c <<'SOURCE'
#include <unistd.h>
int alpha(int), beta(int);
int main(void) { char c; while (__AFL_LOOP(100)) if (read(0, &c, 1) == 1) { alpha(c); beta(c); } }
SOURCE
    afl-clang-fast -shared -fPIC alpha.c -o libalpha.so
    afl-gcc -shared -fPIC beta.c -o libbeta.so
    afl-clang-fast loop.c -L. -lalpha -lbeta
    tells_apart a x ./a.out
    tells_apart b x ./a.out
}

@test "a plug-in is traced, from either compiler" {
    cat >host.c <<'SOURCE'
#include <dlfcn.h>
#include <stdio.h>
int main(void) { ((int (*)(int))dlsym(dlopen("plugin.so", RTLD_NOW), "alpha"))(getchar()); }
SOURCE
    afl-clang-fast host.c -ldl
    for compiler in afl-clang-fast afl-gcc; do
        "$compiler" -shared -fPIC alpha.c -o plugin.so
        tells_apart a x ./a.out
    done
}

@test "static, LTO, garbage-collecting and other linkers' links are traced" {
    afl-clang-fast -c main.c
    for flags in -static -static-pie -flto -flto=thin -fuse-ld=lld '-fuse-ld=gold -Wl,--gc-sections'; do
        read -ra words <<<"$flags"
        afl-clang-fast "${words[@]}" main.o alpha.c
        tells_apart a x ./a.out
    done
    for flags in -static -flto -fuse-ld=gold; do
        afl-gcc "$flags" main.o alpha.c
        tells_apart a x ./a.out
    done
}

@test "an ifunc resolver in a static GCC program runs before the runtime is ready" {
    cat >ifunc.c <<'SOURCE'
static int zero(void) { return 0; }
static volatile int choice = 1;
static int (*resolve(void))(void) { return choice == 1 ? zero : 0; }
int chosen(void) __attribute__((ifunc("resolve")));
int main(void) { return chosen(); }
SOURCE
    afl-gcc -static ifunc.c
    ./a.out
    afl-showmap -q -o trace -- ./a.out
}

@test "a partial link gets no runtime, and a named runtime is not doubled" {
    afl-clang-fast -r alpha.c -o part.o
    afl-clang-fast -nostdlib -no-pie -Wl,-r main.c -o other.o
    afl-clang-fast part.o other.o "$BIN/afl-llvm-rt.o"
    tells_apart a x ./a.out
}

@test "a link without the default libraries still works" {
    afl-clang-fast -shared -fPIC -nostdlib -Wl,-z,defs alpha.c -lc -o libalpha.so
    afl-clang-fast -nodefaultlibs main.c -L. -lalpha -lc
    tells_apart a x ./a.out
}

@test "a final link by a plain compiler names the remedy" {
    afl-clang-fast -c alpha.c
    ar rc libalpha.a alpha.o
    run -1 gcc main.c libalpha.a
    [[ $output == *link_with_afl_clang_fast* ]]
}

@test "objects with clang's own guards get all the feedback from our runtime" {
    plain_clang -O1 -fsanitize-coverage=trace-pc-guard,trace-cmp -c "$TARGETS/compiler_parser.c"
    plain_clang compiler_parser.o "$BIN/afl-llvm-rt.o"
    all_feedback_moves ./a.out
}

@test "a guarded library without a runtime uses the program's, and not ASan's hooks" {
    plain_clang -fsanitize-coverage=trace-pc-guard -shared -fPIC alpha.c -o libalpha.so
    plain_clang -fsanitize=address main.c -L. -lalpha "$BIN/afl-llvm-rt.o"
    tells_apart a x ./a.out
}

@test "under every linker, leaks count only if the link asked for that" {
    echo 'void *malloc(unsigned long), *volatile p; int main(void) { p = malloc(9); p = 0; }' >leaky.c
    for linker in bfd gold lld; do
        afl-clang-fast "-fuse-ld=$linker" -fsanitize=address leaky.c
        edges_of a ./a.out
        afl-clang-fast "-fuse-ld=$linker" -fsanitize=address,leak leaky.c
        run -2 edges_of a ./a.out
    done
}
