#!/usr/bin/env bats
# Under -Q a program does what it does by itself, and is followed to its end.

bats_require_minimum_version 1.5.0
load helpers
load binary

# is_faithful PROGRAM TRICK: the same output, and a trace that still depends on the input.
is_faithful() {
    local expected
    expected=$("$@" </dev/null) || true
    [[ $expected != -1 && $(translated "$@" </dev/null) == "$expected" ]]
    run ! grep WARNING said
    mv map first
    translated "$@" <<<some
    run ! cmp -s map first
}

@test "hand-written machine code gives the same results, wherever the program is loaded" {
    for flags in -pie "-no-pie -fno-pie"; do
        # shellcheck disable=SC2086
        program=$(plain binary_tricks $flags)
        for trick in data_in_code flags_kept red_zone_kept odd_branches inside_an_instruction \
            far_data by_the_stack wide_vectors own_code changing_callee; do
            echo "$flags $trick"
            is_faithful "$program" $trick
        done
    done
}

@test "a run is followed through long jumps, signals, threads, coroutines, generated code and forks" {
    for trick in own_stack long_jump handler threads contexts generated_code child; do
        echo $trick
        is_faithful "$(plain binary_tricks -pie)" $trick
    done
}

@test "an instruction that is not translated is run as it is, with a warning" {
    [[ $(translated "$(plain binary_tricks -pie)" callee_pops </dev/null) == 8 ]]
    grep -q 'cannot be translated.*not covered' said
}

@test "exceptions, computed gotos and indirect functions work, and a catch is covered" {
    program=$(TARGET_CC=clang++ plain pass_language)
    [[ $(translated "$program" 3) == "$("$program" 3)" ]]
    mv map thrice
    translated "$program" 1
    run ! cmp -s map thrice
}

@test "random programs print what they do by themselves" {
    options=(-O0 "-O2 -no-pie -fno-pie" "-Os -fno-plt" "-O3 -fcf-protection")
    for seed in 0 1 2 3; do
        python3 "$BATS_TEST_DIRNAME/random_program.py" $seed >random.c
        # shellcheck disable=SC2086
        gcc -s ${options[seed]} random.c -o random
        [[ $(translated ./random) == "$(./random)" ]]
    done
}

@test "a trace is the same under every executor, whatever was translated before" {
    program=$(plain puzzles)
    make_seeds in 'hello, world' '' FUZZ 12345678 "$(seq 100)"
    for executor in reset fork exec; do
        afl-showmap -Q -q --executor $executor -i in -o $executor -- "$program" keyword
    done
    diff -r reset fork
    diff -r reset exec
    (($(cksum reset/* | cut -d' ' -f1 | sort -u | wc -l) > 1))
}

@test "libraries that take turns at one address each run their own code, and are covered" {
    for answer in 1 2; do
        gcc -shared -fPIC -O2 -x c - -o $answer.so <<<"long answer(void) { return $answer; }"
    done
    program=$(plain binary_tricks -pie)
    make_seeds in ./1.so ./2.so './2.so ./1.so ./2.so' ./1.so
    for executor in reset fork; do
        AFL_DEBUG_CHILD=1 afl-showmap -Q -q --executor $executor -i in -o $executor -- \
            "$program" plug_ins >printed
        [[ $(sort -un printed | xargs) == '1 2 212' ]]
        cmp $executor/seed{0,3}
        run ! cmp -s $executor/seed{0,1}
    done
}
