#!/usr/bin/env bats
# The compare stage gets past each kind of comparison in few runs.

load helpers
load fuzzing

FILLER='some bytes to start from'

setup() {
    enter_scratch_folder
    make_seeds in "$FILLER"
    target=$(compile_target puzzles -O2)
    blind=$(MOBFUZZ_COUNTERS=work,stack compile_target puzzles -O2) # measures no comparison
}

# attempt PROGRAM PUZZLE [OPTION...]: a short campaign. Trimming is off because it would cut away
# the bytes that no branch depends on yet.
attempt() {
    AFL_DISABLE_TRIM=1 AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i in -o "${OUT:-out}" -s "${SEED:-1}" \
        -E "${RUNS:-500}" "${@:3}" -- "$1" "$2"
}

# were_found_by STAGE K: at least K of the crashes that finds_in has left are that stage's.
were_found_by() {
    (($(find try? -path "*/crashes/*op:$1*" | wc -l) >= $2))
}

# solve PUZZLE: the compare stage finds its crash with every seed, and a blind build does not.
solve() {
    finds_in 5 "attempt $target $1" "attempt $blind $1"
    were_found_by compare 5
}

# stage_works PROGRAM PUZZLE [OPTION...]: for a puzzle that the stage solves whatever the seed.
stage_works() {
    rm -rf out
    attempt "$@"
    [[ $(find out -path '*/crashes/id:*') == *op:compare* ]]
}

@test "an integer is matched in either byte order, and in a narrower field" {
    solve little-endian
    solve big-endian
    solve narrow
}

@test "an integer is matched although the program takes one from it" {
    solve off-by-one
}

@test "a narrow range is entered" {
    solve range
}

@test "a number is matched as decimal and as hexadecimal text" {
    make_seeds in '42 apples'
    solve decimal
    solve hex
}

@test "every case of a switch is tried" {
    solve cases
}

@test "the operands of memcmp and strstr are matched" {
    solve memory
    solve substring
}

@test "a word is replaced by a longer one without harm to what follows" {
    make_seeds in 'word and the rest'
    solve keyword
    [[ $(cat try1/crashes/id:*) == 'transubstantiate and the rest' ]]
}

@test "colouring finds the one offset that matters among thousands alike" {
    head -c 4000 /dev/zero >in/seed0
    RUNS=100 solve offset
}

@test "a stored checksum is set to the computed one" {
    solve checksum
}

@test "comparisons behind each other are solved in turn" {
    solve chain
}

@test "a string that replacement cannot place reaches havoc through the dictionary" {
    make_seeds in xxxxxxxxxxxx
    RUNS=5000 finds_in 4 "attempt $target token --objectives speed" \
        "attempt $blind token --objectives speed"
    were_found_by havoc 4
}

@test "the cmp objective climbs a comparison of transformed bytes, which coverage alone does not" {
    RUNS=100000 finds_in 3 "attempt $target scrambled" "attempt $target scrambled --objectives speed"
    were_found_by sweep 3
}

@test "a sweep goes on beyond the end of the input" {
    make_seeds in x
    RUNS=20000 finds_in 3 "attempt $target scrambled" "attempt $blind scrambled"
    were_found_by sweep 3
}

@test "a long loop leaves room in the log for what follows it" {
    solve after-a-loop
}

@test "a crash that only logging causes is not a finding" {
    afl-fuzz -i in -o out -s 1 -E 100 --executor fork -- "$target" unterminated
    [[ $(stat_of out stage_execs) == *compare=[1-9]* ]]
    [ "$(count_entries out/crashes)" -eq 0 ]
}

@test "comparisons with the input file's name add nothing to the dictionary" {
    afl-fuzz -i in -o as-name -s 1 -E 100 -- "$target" @@
    [ -z "$(find as-name -path '*/auto_extras/*')" ]
    afl-fuzz -i in -o as-word -s 1 -E 100 -- "$target" no-such-puzzle
    [ -n "$(find as-word -path '*/auto_extras/*')" ]
}

@test "-d and -S leave the stage on" {
    stage_works "$target" big-endian -d
    stage_works "$target" big-endian -S second
}

@test "operands are logged under every executor" {
    for executor in reset fork exec; do
        stage_works "$target" big-endian --executor "$executor"
    done
    stage_works "$(compile_target puzzles -O2 -DPERSISTENT)" big-endian --executor persistent
}

@test "operands are logged without optimisation" {
    for puzzle in big-endian cases memory; do
        stage_works "$(compile_target puzzles -O0)" "$puzzle"
    done
}

@test "a GCC build logs its integers and switches" {
    for puzzle in big-endian cases checksum; do
        stage_works "$(TARGET_CC=afl-gcc compile_target puzzles -O2)" "$puzzle"
    done
}

@test "comparisons with the extreme values of every width compile" {
    for type in char short int long __int128; do
        echo "void f(int); void with_$type(unsigned $type x) { switch (x) {"
        for value in 0 1 2 -1 -2 -3 '~(unsigned long)0 >> 1 ^ 7'; do
            echo "case (unsigned $type)($value): f(__LINE__); break;"
        done
        echo '} if (x < -2ul) f(1); if (x + (1ul << 63) < -1ul) f(2); }'
    done >extremes.c
    for level in -O0 -O2; do
        afl-clang-fast -w "$level" -c extremes.c
    done
}
