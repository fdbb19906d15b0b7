#!/usr/bin/env bats
# afl-fuzz finds faults, and saves only true ones.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

@test "an abort behind three comparisons is found, and its file repeats it" {
    finds_in 5 "fuzz abort 200" "fuzz abort 200 -n"
    run -134 "${bugs:?}" abort try1/crashes/id:000000,sig:06,src:*
}

@test "a heap overflow is found under ASan" {
    AFL_USE_ASAN=1 compile_bugs
    make_seeds in "Ga"
    fuzz_until_crash heap 5000
    run ! "$bugs" heap out/crashes/id:000000*
    [[ $output == *heap-buffer-overflow* ]]
}

@test "a stack overflow is found from a seed with one level, though the last steps are slow" {
    make_seeds in "(x)"
    ulimit -s 8192
    finds_in 5 "fuzz recurse 4000" "fuzz recurse 4000 --objectives speed,cmp"
    for out in try?; do
        run -139 "$bugs" recurse "$out"/crashes/id:000000,sig:11,*
    done
}

@test "a hang is saved" {
    make_seeds in "[" # one bit from Z
    AFL_HANG_TMOUT=100 fuzz hang 300 -t 20
    [[ $(head -c 1 out/hangs/id:000000,src:*) == Z ]]
    [[ $(count_entries out/crashes) == 0 ]]
}

@test "a run that is over the timeout but within the hang limit is no hang" {
    make_seeds in "["
    AFL_HANG_TMOUT=50 OUT=strict fuzz slow 300 -t 20 # shows that this campaign makes such a run
    [[ $(head -c 1 strict/hangs/id:000000,src:*) == Z ]]
    AFL_HANG_TMOUT=5000 fuzz slow 300 -t 20
    [[ $(stat_of out total_timeouts) -gt 0 && $(count_entries out/hangs) == 0 ]]
}

@test "a timeout that crashes within the hang limit is a crash" {
    make_seeds in "["
    AFL_HANG_TMOUT=5000 fuzz_until_crash late 300 -t 20
    [[ $(count_entries out/crashes) == 1 && $(count_entries out/hangs) == 0 ]]
}

@test "a crash that needs an earlier input is kept apart" {
    make_seeds in A C
    afl-fuzz -i in -o out -s 1 -E 2000 -- "$(compile_target stages_history -fsanitize=fuzzer)"
    [[ $(count_entries out/crashes) == 0 ]]
    [[ $(head -c 1 out/unconfirmed/id:000000*) == B ]]
}

@test "-I runs its command for each saved crash" {
    make_seeds in BUF
    fuzz abort 2000 -I 'echo crash >>told'
    [[ -s told && $(wc -l <told) == "$(count_entries out/crashes)" ]]
}

@test "-C keeps only crashing inputs" {
    make_seeds in '!hello, world' 'harmless'
    run -0 fuzz explore 600 -C
    [[ $output == *"orig:seed1' does not crash"* ]]
    has_file 'out/queue/*src:*'
    for entry in out/queue/*src:*; do
        [[ $(head -c 1 "$entry") == '!' ]]
    done
}

@test "-n finds a crash in a plain program without growing the queue" {
    TARGET_CC=cc compile_bugs
    make_seeds in BUF
    fuzz_until_crash abort 1000 -n
    [[ $(count_entries out/crashes) == 1 && $(count_entries out/queue) == 1 ]]
}

@test "-f puts the input where the program expects it" {
    make_seeds in BUF
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i in -o out -s 1 -E 2000 -f fixed -- "$bugs" abort fixed
    [[ $(count_entries out/crashes) == 1 ]]
}

@test "a dictionary's token gets past a check that nothing else does" {
    echo '"sesame42"' >words
    AFL_NO_AUTODICT=1 AFL_DISABLE_TRIM=1 finds_in 4 "fuzz password 3000 -x words" "fuzz password 3000"
}

@test "a post library's bytes are run and saved" {
    library=$(TARGET_CC=cc compile_target stages_library -shared -fPIC)
    AFL_POST_LIBRARY=$library fuzz_until_crash password 1000
    [[ $(<"$(echo out/crashes/id:000000*)") == sesame42 ]]
}

@test "a custom mutator's inputs are run, and can be the only ones" {
    library=$(TARGET_CC=cc compile_target stages_library -shared -fPIC)
    AFL_CUSTOM_MUTATOR_LIBRARY=$library AFL_CUSTOM_MUTATOR_ONLY=1 AFL_DISABLE_TRIM=1 \
        OUT=only fuzz branch 2000
    [[ $(count_entries only/queue) == 2 ]]
    AFL_CUSTOM_MUTATOR_LIBRARY=$library fuzz_until_crash password 1000 -d
    has_file 'out/crashes/*op:custom*'
}

@test "mutator libraries are separated by any of AFL++'s signs, which a file's name may also hold" {
    cc -shared -fPIC -x c - -o a.so <<<'#include <stdio.h>
        void *afl_custom_init(void *afl, unsigned seed) { puts("loaded"); return afl; }'
    cp a.so b.so && cp a.so c,d:e.so
    for list in ./a.so{';',:,\,}./b.so './a.so;./c,d:e.so;'; do
        [[ $(AFL_CUSTOM_MUTATOR_LIBRARY=$list fuzz branch 10 | grep -cx loaded) == 2 ]]
    done
}
