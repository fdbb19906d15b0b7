#!/usr/bin/env bats
# The compiler commands' command lines and settings.

bats_require_minimum_version 1.5.0
load helpers
load compiler

# same_as_plain ARGUMENT...: the same messages and status as the real compiler gives.
same_as_plain() {
    diff <(plain_clang "$@" 2>&1 >/dev/null </dev/null; echo "status $?") \
        <(afl-clang-fast "$@" 2>&1 >/dev/null </dev/null; echo "status $?")
}

@test "probes get plain clang's messages and status" {
    write_program conftest.c
    echo nop >code.s
    echo 'int f(void);' >header.h
    for mode in -c -S -E -M -fsyntax-only; do
        afl-clang-fast -Werror -Werror=unused-command-line-argument "$mode" conftest.c -o out
    done
    same_as_plain -Werror -c conftest.c -lm
    same_as_plain -Werror -Weverything -c conftest.c
    same_as_plain -Werror -c code.s
    same_as_plain -Werror header.h -o header.pch
    same_as_plain -Werror -fno-such-flag conftest.c
    plain_clang -c conftest.c
    same_as_plain -Werror conftest.o
    AFL_LLVM_CMPLOG=1 same_as_plain conftest.c
    same_as_plain -c conftest.c -o
    same_as_plain -I include -o out
}

@test "queries pass straight through" {
    for query in --version -v -V -dumpmachine -print-search-dirs; do
        diff <(plain_clang "$query" 2>&1) <(afl-clang-fast "$query" 2>&1)
        diff <(gcc "$query" 2>/dev/null) <(afl-gcc "$query" 2>/dev/null)
    done
}

@test "no arguments give the usage and status 1" {
    run -1 afl-clang-fast
    [[ $output == *AFL_USE_ASAN* ]]
}

@test "a link of any name keeps its mode, even as the real compiler's name on PATH" {
    mkdir bin
    ln -s "$BIN/afl-clang-fast" bin/cc
    ln -s "$BIN/afl-clang-fast++" bin/cxx
    ln -s "$BIN/afl-gcc" bin/gcc
    write_program main.c
    echo 'int main() { delete new int; }' >main.cc
    bin/cc main.c -o from-cc
    is_instrumented from-cc
    bin/cxx -O0 main.cc -o from-cxx
    PATH=$PWD/bin:$PATH gcc -c main.c
    nm main.o | grep __sanitizer_cov_trace_pc
}

@test "helper files are found in lib/afl and by AFL_PATH, or the error says where it looked" {
    mkdir -p prefix/bin prefix/lib
    cp "$BIN/afl-clang-fast" prefix/bin
    write_program main.c
    run -1 prefix/bin/afl-clang-fast main.c
    [[ $output == *prefix/bin*AFL_PATH* ]]
    AFL_PATH=$BIN prefix/bin/afl-clang-fast main.c
    ln -s "$BIN" prefix/lib/afl
    prefix/bin/afl-clang-fast main.c
}

@test "response files are read with their quotes and nesting" {
    mkdir 'a folder'
    write_program 'a folder/main.c'
    printf '%s\r\n' '-Werror @inner' "-o 'a folder'/out\\ put.o" >outer
    echo '-c "a folder/main.c" --mobfuzz-asan' >inner
    afl-clang-fast @outer
    nm 'a folder/out put.o' | grep __asan_init
    echo @loop >loop
    same_as_plain @loop
    same_as_plain @missing
}

@test "a response file may hold more than a command line can" {
    write_program main.c
    printf -- '-DLONG="%0200000d" -c main.c' 0 >arguments
    afl-clang-fast @arguments
    is_instrumented main.o
}

@test "source on standard input links after any spelling of -x" {
    write_program main.c
    afl-clang-fast -xc - <main.c
    afl-clang-fast -x c -- main.c
    afl-gcc -x c - <main.c
    ./a.out
}

@test "-O3 is added only when the user gives no -O" {
    afl-clang-fast -dM -E -xc /dev/null | grep __OPTIMIZE__
    run -1 grep __OPTIMIZE__ <(afl-clang-fast -O0 -dM -E -xc /dev/null)
    run -1 grep __OPTIMIZE__ <(AFL_DONT_OPTIMIZE=1 afl-clang-fast -dM -E -xc /dev/null)
}

@test "another version of clang is refused with both versions" {
    printf '#!/bin/sh\necho "clang version 9.0.1"\n' >old-clang
    chmod +x old-clang
    write_program main.c
    AFL_CC=./old-clang run -1 afl-clang-fast -c main.c
    [[ $output == *"for clang $(plain_clang -dumpversion | cut -d. -f1), but"*9.0.1* ]]
    cp old-clang clang
    PATH=$PWD:$PATH afl-clang-fast -c main.c
    is_instrumented main.o
}

@test "what cannot be built is refused with its cause" {
    write_program main.c
    run -1 afl-clang-fast -m32 -c main.c
    [[ $output == *-m32* ]]
    AFL_USE_ASAN=1 AFL_USE_MSAN=1 run -1 afl-clang-fast -c main.c
    [[ $output == *AFL_USE_MSAN* ]]
    AFL_INST_RATIO=lots run -1 afl-clang-fast -c main.c
    [[ $output == *AFL_INST_RATIO* ]]
    AFL_CC=no-such-compiler run -1 afl-gcc -c main.c
    [[ $output == *no-such-compiler* ]]
}

@test "a setting without effect is mentioned when linking" {
    write_program main.c
    AFL_LLVM_CMPLOG=1 run -0 afl-clang-fast -c main.c
    [[ -z $output ]]
    AFL_LLVM_CMPLOG=1 run -0 afl-clang-fast main.o
    [[ $output == *AFL_LLVM_CMPLOG* ]]
    AFL_INST_RATIO=50 run -0 afl-gcc main.c
    [[ $output == *AFL_INST_RATIO* ]]
}

@test "a mistyped variable gets a suggestion when linking, and afl-fuzz's own get none" {
    write_program main.c
    AFL_USE_ASN=1 AFL_LLVM_ALLOWLST=list AFL_LLVM_ZEBRA=1 run -0 afl-clang-fast main.c
    [[ $output == *"mean AFL_USE_ASAN?"* && $output == *"mean AFL_LLVM_ALLOWLIST?"* ]]
    [[ $output == *"AFL_LLVM_ZEBRA is unknown"* ]]

    mapfile -t variables < <(afl-fuzz --help | grep -oE '(AFL|MOBFUZZ)_[A-Z_]+' | sed 's/$/=1/')
    ((${#variables[@]} > 40))
    run -0 env "${variables[@]}" env -u AFL_IGNORE_UNKNOWN_ENVS afl-clang-fast main.c
    [[ -z $output ]]
}

@test "a flag wins over its variable" {
    write_program main.c
    echo fun:main >list
    AFL_LLVM_DENYLIST=missing afl-clang-fast --mobfuzz-denylist=list -c main.c
    run -1 is_instrumented main.o
}

@test "a switch's variable is on whatever its value" {
    write_program main.c
    for value in '' 0; do
        AFL_HARDEN=$value afl-clang-fast -c main.c
        nm main.o | grep __stack_chk_fail
    done
}

@test "undefined behaviour and a call of the wrong type end in a signal" {
    echo 'int main(int n, char **v) { volatile int big = 2147483647; big += n; }' >overflow.c
    for compiler in afl-clang-fast afl-gcc; do
        AFL_USE_UBSAN=1 "$compiler" overflow.c
        run ./a.out
        ((status > 128))
    done
    echo 'void f(void) {} int main(void) { void (*volatile g)(int) = (void (*)(int))f; g(1); }' >call.c
    AFL_USE_CFISAN=1 afl-clang-fast call.c
    run ./a.out
    ((status > 128))
}

@test "a leak ends in a signal, in a harness and at __AFL_LEAK_CHECK" {
    cat >leak.c <<'SOURCE'
#include <stdlib.h>
void *volatile block;
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    if (*data == 'e') __AFL_LSAN_OFF();
    for (int i = 0; i < 10 && *data != 'n'; i++) block = malloc(100);
    if (*data == 'e') __AFL_LSAN_ON();
    if (*data == 'm') { __AFL_LEAK_CHECK(); _Exit(0); }
    return 0;
}
SOURCE
    AFL_USE_LSAN=1 afl-clang-fast -fsanitize=fuzzer leak.c
    ./a.out <<<none
    ./a.out <<<exempt
    LSAN_OPTIONS=symbolize=0 run -134 ./a.out <<<leak
    LSAN_OPTIONS=symbolize=0 run -134 ./a.out <<<macro
}

@test "ASan invents no crash in alloca and variable-length arrays" {
    cat >frames.c <<'SOURCE'
#include <alloca.h>
#include <stdio.h>
#include <string.h>
static int sum(int n) {
    char array[n + 1], *block = alloca(n + 1);
    memset(array, n, n + 1);
    memcpy(block, array, n + 1);
    return n ? sum(n - 1) + block[n] : 0;
}
int main(int argc, char **argv) { printf("%d\n", sum(99 + argc)); }
SOURCE
    AFL_USE_ASAN=1 afl-clang-fast frames.c
    [[ $(./a.out) == 5050 ]]
    afl-showmap -q -o trace -- ./a.out
}

@test "edges, work, stack and comparisons all move, with either compiler" {
    for level in -O0 -O2; do
        all_feedback_moves "$(TARGET_CC=afl-clang compile_target compiler_parser "$level")"
        all_feedback_moves "$(TARGET_CC=afl-gcc compile_target compiler_parser "$level")"
    done
}

@test "afl-as runs the real assembler" {
    echo nop | afl-as -o nop.o
    [[ -s nop.o ]]
    [[ $(AFL_AS='echo' afl-as -o 'a b') == '-o a b' ]]
}
