#!/usr/bin/env bats
# AFL's macros, and the main function for libFuzzer harnesses.

bats_require_minimum_version 1.5.0
load helpers
load compiler

has_signature() {
    grep -qaP "##SIG_AFL_$1##\\x00" "$2"
}

# write_macro_harness FILE OPENING CLOSING INIT: uses every macro, between the two texts.
write_macro_harness() {
    cat >"$1" <<SOURCE
#include <stdio.h>
$2
$4
static void fuzz(void) {
    unsigned char *input;
    __AFL_INIT();
    input = __AFL_FUZZ_TESTCASE_BUF;
    while (__AFL_LOOP(1000)) {
        unsigned size = __AFL_FUZZ_TESTCASE_LEN;
        if (size && input[0] == 'a')
            printf("%u\n", size);
    }
}
$3
int main(void) { fuzz(); return 0; }
SOURCE
}

@test "the macros are clean and work in C and in C++ namespaces, with either compiler" {
    write_macro_harness semicolon.c '' '' '__AFL_FUZZ_INIT();'
    write_macro_harness bare.c '' '' '__AFL_FUZZ_INIT()'
    write_macro_harness named.cc 'namespace n {' '} using n::fuzz;' '__AFL_FUZZ_INIT();'
    write_macro_harness unnamed.cc '__AFL_FUZZ_INIT() namespace {' '}' ''
    for compilers in afl-clang-fast,afl-clang-fast++ afl-gcc,afl-g++; do
        for source in semicolon.c bare.c named.cc unnamed.cc; do
            command=("${compilers%,*}" -std=c89)
            [[ $source == *.c ]] || command=("${compilers#*,}")
            # g++ has one warning about unnamed namespaces that cannot be silenced.
            [[ ${command[0]}$source == afl-g++unnamed.cc ]] || command+=(-Werror)
            "${command[@]}" -Wall -Wextra -pedantic "$source"
            [[ $(printf abc | ./a.out) == 3 ]]
        done
        tells_apart a x ./a.out
    done
}

@test "signatures survive optimisation, and come only from their macros" {
    write_macro_harness loop.c '' '' '__AFL_FUZZ_INIT();'
    write_program plain.c
    for compiler in afl-clang-fast afl-gcc; do
        "$compiler" -O3 -flto -ffunction-sections -fdata-sections -Wl,--gc-sections -s loop.c
        has_signature PERSISTENT a.out
        has_signature DEFER_FORKSRV a.out
        "$compiler" -g3 -grecord-gcc-switches plain.c
        run -1 grep -a 'SIG_AFL_[PD]' a.out
    done
}

@test "a harness by itself runs standard input, unless a flag is libFuzzer's" {
    harness=$(compile_target compiler_harness -fsanitize=fuzzer)
    [[ $(printf abc | "$harness") == $'initialised 1\nsize 3' ]]
    for argument in - 2147483647 -1000 -own=5; do
        [[ $(printf abc | "$harness" "$argument") == $'initialised 2\nsize 3' ]]
    done
}

@test "a harness runs files and folders, and fails on one that is missing" {
    harness=$(compile_target compiler_harness -fsanitize=fuzzer)
    make_seeds folder a '' abc
    head -c 2000000 /dev/zero >./7
    run -1 --separate-stderr "$harness" folder missing 7
    [[ ${lines[*]} == 'initialised 4 size 1 size 0 size 3 size 2000000' ]]
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *'Cannot read missing'* ]]
}

@test "a harness is found in an archive, and fuzzer-no-link adds no main" {
    afl-clang-fast -fsanitize=fuzzer-no-link -c "$TARGETS/compiler_harness.c"
    ar rc libharness.a compiler_harness.o
    run -1 afl-clang-fast -fsanitize=fuzzer-no-link libharness.a
    afl-gcc -fsanitize=fuzzer libharness.a
    tells_apart a '>' ./a.out
}

@test "ASan sees a read just past the input, and its report is never dropped" {
    harness=$(compile_target compiler_harness -fsanitize=fuzzer,address)
    printf '>' >input
    AFL_DRIVER_CLOSE_FD_MASK=3 AFL_DRIVER_STDERR_DUPLICATE_FILENAME=log ASAN_OPTIONS=symbolize=0 \
        run -1 "$harness" input
    [[ -z $output ]]
    grep heap-buffer-overflow log
    run -2 afl-showmap -q -o trace -- "$harness" <input
}

@test "a harness is fuzzed in persistent mode, however its input is named" {
    make_seeds in a
    for compiler in afl-clang-fast afl-gcc; do
        harness=$(TARGET_CC=$compiler compile_target compiler_harness -fsanitize=fuzzer)
        for argument in - @@; do
            out=out$compiler$argument
            afl-fuzz -i in -o "$out" -s 1 -E 20000 -- "$harness" "$argument"
            [[ $(stat_of "$out" executor) == persistent ]]
            [[ $(stat_of "$out" stability) == 100.00% ]]
            (($(count_entries "$out/crashes") > 0))
        done
    done
}
