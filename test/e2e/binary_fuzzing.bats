#!/usr/bin/env bats
# Campaigns and tools on programs that a plain compiler built.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing
load binary

setup() {
    enter_scratch_folder
    make_seeds in 'some bytes to start from'
}

# solves PROGRAM PUZZLE
solves() {
    rm -rf out
    AFL_DISABLE_TRIM=1 AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -Q -i in -o out -s 1 -E 1000 -- "$@"
    has_file 'out/crashes/*op:compare*'
}

@test "operands of instructions and of libc's functions solve comparisons, under reset" {
    program=$(plain puzzles -fno-builtin)
    before=$(cksum <"$program")
    for puzzle in little-endian big-endian narrow range cases memory keyword substring; do
        solves "$program" $puzzle
    done
    [[ $(stat_of out executor) == reset && $(cksum <"$program") == "$before" ]]
    solves "$(TARGET_CC=clang plain puzzles -no-pie -fno-pie)" memory
    solves "$(plain puzzles -fno-builtin -fno-plt)" keyword
}

@test "work, stack and matched bytes are measured" {
    gcc -O1 -fno-builtin -s -x c - -o deep <<'END'
#include <stdio.h>
#include <string.h>
static char text[999];
int down(char *at) { volatile char room[200] = { *at }; return *at == '(' ? down(at + 1) + *room : 0; }
int main(void) {
    fgets(text, sizeof text, stdin);
    return down(text) + !strcmp(text, "keyword") + (*(int *)text == 0x44434241);
}
END
    make_seeds some zzzz "$(printf '(%.0s' {1..100})" keyw ABCz
    afl-showmap -Q --counters -i some -o maps -- ./deep &>counters
    counter() { grep "^seed$1 " counters | grep -oP "$2=\K\d+"; }
    (($(counter 1 work) >= $(counter 0 work) + 100))
    (($(counter 1 stack_bytes) >= $(counter 0 stack_bytes) + 20000))
    (($(counter 2 cmp_bytes) == $(counter 0 cmp_bytes) + 4))
    (($(counter 3 cmp_bytes) == $(counter 0 cmp_bytes) + 3))
}

@test "words in read-only data are tokens, even where no run compares them" {
    gcc -O1 -fno-builtin -s -x c - -o hashed <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    char text[99] = "";
    unsigned sum = 0, wanted = 0;
    if (argc > 5) return strcmp(argv[1], "sesame!");
    fread(text, 1, 98, stdin);
    for (int i = 0; i < 7; i++) sum = sum * 1021 + text[i], wanted = wanted * 1021 + argv[1][i];
    if (sum == wanted) abort();
}
END
    # shellcheck disable=SC2016
    attempt='afl-fuzz -Q -i in -o $OUT -s $SEED -E 3000 -- ./hashed sesame!'
    finds_in 3 "$attempt" "AFL_NO_AUTODICT=1 $attempt"
}

@test "a crash that the untouched program does not have is kept apart, and counts in no tool" {
    program=$(plain binary_tricks -pie)
    for executor in reset fork; do
        run -0 afl-fuzz -Q --executor $executor -i in -o $executor -s 1 -E 1500 -- \
            "$program" only_translated
        [[ $output == *"but not the untouched program"* ]]
        (($(count_entries $executor/crashes) == 0 && $(count_entries $executor/unconfirmed) > 0))
    done
    make_seeds bang '!'
    run -0 afl-showmap -Q -o map -- "$program" only_translated <bang/seed0
    run ! afl-cmin -Q -C -i bang -o kept -- "$program" only_translated
    run -2 bash -c "echo ! | afl-showmap -Q -o map -- '$program' only_translated"
    [[ $output == *"from a pipe"* ]]
}

@test "a hang that the untouched program does not have is not saved" {
    echo '"~"' >dictionary
    AFL_HANG_TMOUT=50 run -0 afl-fuzz -Q -t 20 -x dictionary -i in -o out -s 1 -E 1500 -- \
        "$(plain binary_tricks -pie)" only_translated
    [[ $output == *"so it is no hang"* ]]
    (($(count_entries out/hangs) == 0))
}

@test "a crash is confirmed although the start-up is longer than the timeout" {
    gcc -x c - -o slow <<'END'
#include <stdlib.h>
#include <unistd.h>
__attribute__((constructor)) void prepare(void) { usleep(300000); }
int main(void) { abort(); }
END
    run afl-showmap -Q -t 100 -i in -o maps -- ./slow
    [[ $output == *"Crashes: 1."* ]]
}

@test "--guard-heap makes heap errors crash, and triage repeats them" {
    program=$(plain memory_errors)
    for error in large after-free double-free; do
        printf 1%s $error >input
        run -2 afl-showmap -Q -q --guard-heap -o map -- "$program" input log
        printf 0%s $error >input
        afl-showmap -Q -q --guard-heap -o map -- "$program" input log
    done
    make_seeds near 0large
    afl-fuzz -Q --guard-heap -i near -o out -s 1 -E 600 -- "$program" @@ log
    grep -rqa ^1large out/crashes
    run -139 bash -c "$(afl-triage out | sed -n 's/^  repeat  //p' | head -1)"
}

@test "libraries are covered but for the system's, and --cover and AFL_INST_LIBS choose" {
    gcc -shared -fPIC -x c - -o libparser.so <<<'int parse(int c) { if (c > 99) return 1; return 0; }'
    gcc -s -x c - -L. -lparser -Wl,-rpath,"$PWD" -o user <<<'int parse(int); int main(void) { parse(5); }'
    edges() { afl-showmap -Q -o map "$@" -- ./user 2>said && wc -l <map; }
    usual=$(edges)
    grep -q 'Covering user, libparser.so\.$' said
    (($(edges --cover none) < usual && $(edges --cover libpar) == usual))
    (($(AFL_INST_LIBS=1 edges) > usual + 20))
    (($(edges --cover libpar,all) > usual + 20))
    edges --cover libpar,libmissing
    grep -q 'libmissing matches no library' said
}

@test "a campaign that ends before its first inputs have run says so" {
    make_seeds many {1..40}
    run -0 afl-fuzz -Q -i many -o out -E 5 -- /bin/cat
    [[ $output == *"of its first 40 inputs were run"* ]]
}

@test "-j, a resume, -m, afl-cmin and afl-tmin work" {
    program=$(plain puzzles -fno-builtin)
    afl-fuzz -Q -j 2 -m 50 -i in -o out -s 1 -E 800 -- "$program" keyword
    afl-fuzz -Q -j 2 -i - -o out -s 1 -E 100 -- "$program" keyword
    crashes=(out/*/crashes/id:*)
    afl-tmin -Q -i "${crashes[0]}" -o small -- "$program" keyword
    run -134 "$program" keyword <small
    make_seeds alike aaaa bbbb cccc
    afl-cmin -Q -i alike -o kept -- "$program" keyword
    [[ $(ls kept) == seed0 ]]
}

@test "triage names a module and an offset, and a source line once the debug file is there" {
    gcc -O1 -g "$TARGETS/puzzles.c" -o shipped
    objcopy --only-keep-debug shipped elsewhere.debug
    objcopy --strip-all --add-gnu-debuglink=elsewhere.debug shipped
    mv elsewhere.debug hidden
    solves ./shipped little-endian
    afl-triage out | grep -E 'shipped\+0x[0-9a-f]+'
    mv hidden elsewhere.debug
    afl-triage -Q out | grep -E 'puzzles\.c:[0-9]+'
    run -1 afl-report --blockers out
    [[ $output == *afl-clang-fast* && $output != *"fork server"* ]]
}

@test "a program that cannot be translated gets the cause and a remedy" {
    gcc -static -x c - -o static <<<'int main(void) { return 0; }'
    printf '#!/bin/sh\n' >script
    { head -c 18 /bin/true && printf '\xb7' && tail -c +20 /bin/true; } >foreign
    chmod +x script foreign
    for case in 'static:statically*afl-qemu-trace' 'script:script*name the program' \
        'foreign:not for x86-64*afl-qemu-trace'; do
        run -1 afl-fuzz -Q -i in -o out -E 9 -- "./${case%%:*}"
        # shellcheck disable=SC2053
        [[ $output == *${case#*:}* ]]
    done
    run -1 afl-fuzz -i in -o out -E 9 -- /bin/true
    [[ $output == *"add -Q"* ]]
}

@test "settings that -Q does not heed get a warning" {
    AFL_ENTRYPOINT=0x1000 AFL_QEMU_PERSISTENT_ADDR=1 run -0 afl-fuzz -Q -i in -o out -E 9 -- /bin/cat
    [[ $output == *"AFL_ENTRYPOINT has no effect"* && $output == *"_ADDR has no effect"* ]]
    run -0 afl-fuzz --cover all -i in -o other -E 9 -- "$(compile_target puzzles -O2)"
    [[ $output == *"--cover has no effect without -Q"* ]]
}
