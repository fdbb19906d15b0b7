#!/usr/bin/env bats
# What builds that were written for AFL++ or clang ask of the compiler.

bats_require_minimum_version 1.5.0
load helpers
load compiler

# Pairs of inputs to selective.c that must have one trace, and pairs that must not.
SAME=(FaN:FbN Fa:Fb aDa:bDa FaFbN:FbFaN aFDN:bFDN FaNFaN:FbNFbN aS:Sb SNa:SNb)
DIFFERENT=(a:b aFN:bFN FNa:FNb aF:bF Da:Db aFbN:bFbN 1:2 'Fa!:Fb!' 'Sa!:Sb!')

# traces_in_turn COMMAND...: writes each input's trace to maps/, from one process if it can.
traces_in_turn() {
    local input
    rm -rf in maps && mkdir in
    for input in $(tr : ' ' <<<"${SAME[*]} ${DIFFERENT[*]}"); do printf %s "$input" >"in/$input"; done
    "$@" >/dev/null 2>&1 || true
}

pairs_hold() {
    local pair
    for pair in "${SAME[@]}"; do cmp "maps/${pair%:*}" "maps/${pair#*:}" || return; done
    for pair in "${DIFFERENT[@]}"; do
        [[ -s maps/${pair%:*} && $(<"maps/${pair%:*}") != "$(<"maps/${pair#*:}")" ]] ||
            { echo "$pair" && return 1; }
    done
}

@test "the coverage macros choose what counts, under every executor, and a crash keeps its trace" {
    afl-clang-fast -O0 "$TARGETS/selective.c" -o plain
    afl-clang-fast -O0 -DPERSISTENT "$TARGETS/selective.c" -o loop
    for each in exec:plain fork:plain reset:plain persistent:loop; do
        traces_in_turn afl-showmap --executor "${each%:*}" -i in -o maps -- "./${each#*:}"
        pairs_hold
        [[ ! -s maps/aS ]]
    done
}

@test "the coverage macros work under AFL++, and with GCC" {
    require_aflpp
    afl-clang-fast -O0 "$TARGETS/selective.c" -o plain
    afl-clang-fast -O0 -DPERSISTENT "$TARGETS/selective.c" -o loop
    for program in plain loop; do
        traces_in_turn aflpp afl-showmap -i in -o maps -- "./$program"
        pairs_hold
    done
    afl-gcc -O0 "$TARGETS/selective.c" -o gcc
    [[ $(edges_of Fa ./gcc) == "$(edges_of Fb ./gcc)" ]]
    tells_apart aF bF ./gcc
    [[ $(printf FaNDS | ./plain) == a ]]
}

@test "with __AFL_COVERAGE_START_OFF every run begins with coverage off" {
    afl-clang-fast -O0 -DSTART_OFF "$TARGETS/selective.c" -o plain
    afl-clang-fast -O0 -DSTART_OFF -DPERSISTENT "$TARGETS/selective.c" -o loop
    SAME=(a:b aN:bN Z:ZZ) DIFFERENT=(Na:Nb NaF:NbF)
    for each in exec:plain fork:plain reset:plain persistent:loop; do
        traces_in_turn afl-showmap --executor "${each%:*}" -i in -o maps -- "./${each#*:}"
        pairs_hold
    done
}

@test "every macro builds under the strictest warnings" {
    cat >strict.c <<'SOURCE'
__AFL_FUZZ_INIT();
__AFL_COVERAGE();
__AFL_COVERAGE_START_OFF();
int main(void)
{
    __AFL_INIT();
    __AFL_INIT();
    while (__AFL_LOOP(10)) {
        __AFL_COVERAGE_ON();
        __AFL_COVERAGE_DISCARD();
        if (__AFL_FUZZ_TESTCASE_LEN == 0 || *__AFL_FUZZ_TESTCASE_BUF == 0)
            __AFL_COVERAGE_SKIP();
        __AFL_COVERAGE_OFF();
        __AFL_LEAK_CHECK();
    }
    __afl_coverage_on();
    return 0;
}
SOURCE
    export AFL_USE_LSAN=1
    both=(-Werror -Wall -Wextra -pedantic -Wshadow -Wconversion -Wredundant-decls
        -Wmissing-declarations -c)
    afl-gcc "${both[@]}" -Wnested-externs -Wstrict-prototypes -Wmissing-prototypes -std=c89 strict.c
    afl-g++ "${both[@]}" -Wold-style-cast -Wuseless-cast -x c++ strict.c
    afl-clang-fast "${both[@]}" -Weverything -std=c89 strict.c
    afl-clang-fast++ "${both[@]}" -Weverything -Wno-c++98-compat-pedantic -x c++ strict.c
}

write_noisy() {
    cat >noisy.c <<SOURCE
#include <stdio.h>
$1 static void noisy(int c) { if (c == 'a') puts("a"); else fflush(stdout); }
int main(void) { int c = getchar(); noisy(c); if (c == 'z') puts("z"); return 0; }
SOURCE
}

leaves_out_noisy() {
    afl-clang-fast -Werror "$@" -c noisy.c
    afl-clang-fast -Werror "$@" noisy.o
    [[ $(edges_of a ./a.out) == "$(edges_of b ./a.out)" ]]
    tells_apart b z ./a.out
}

@test "clang's coverage lists and no_sanitize leave a function out, even one that could be inlined" {
    write_noisy ''
    echo 'fun:noi*' >ignore
    echo 'fun:other' >second
    printf 'src:*noisy.c\r\nfun:main\r\n' >allow
    leaves_out_noisy -fsanitize-coverage-ignorelist={ignore,second}
    leaves_out_noisy -fsanitize=fuzzer-no-link -fsanitize-coverage-allowlist=allow -O0
    leaves_out_noisy -fsanitize-coverage-blacklist=ignore
    leaves_out_noisy -O0 -fsanitize-coverage=trace-pc-guard -fsanitize-coverage-ignorelist=ignore -fno-sanitize-link-runtime
    [[ $(afl-gcc -fsanitize-coverage-ignorelist=ignore noisy.c 2>&1) == *"needs afl-clang-fast"* ]]
    printf '[address]\nfun:noisy\n' >ignore
    afl-clang-fast -fsanitize-coverage-ignorelist=ignore noisy.c
    tells_apart a b ./a.out

    run ! afl-clang-fast -fsanitize-coverage-whitelist=missing noisy.c
    [[ $output == *missing* ]]

    write_noisy '__attribute__((no_sanitize("coverage")))'
    leaves_out_noisy -O2
    leaves_out_noisy -O0
}

@test "AFL++'s compiler names build, and afl-cc takes its compiler from a variable or a flag" {
    write_library pick
    write_caller main.c pick
    for name in afl-{cc,clang-lto,lto,gcc-fast}; do
        "$name" main.c pick.c
        tells_apart p q ./a.out
    done
    for name in afl-{c++,clang-lto++,lto++}; do "$name" -dM -E -x c++ /dev/null | grep -q __clang__; done
    [[ $(afl-g++-fast --version) == g++* ]]
    [[ $(AFL_CC_COMPILER=GCC_PLUGIN afl-c++ --version) == g++* ]]
    [[ $(afl-cc --afl-gcc --version) == gcc* ]]
    [[ -z $(AFL_CC_COMPILER=LTO afl-cc main.c pick.c 2>&1) ]]
    [[ $(AFL_CC_COMPILER=GCC afl-clang-fast main.c pick.c 2>&1) == *"GCC has no effect"* ]]
    afl-cc --afl-noopt main.c pick.c
    run ! is_instrumented a.out
}
