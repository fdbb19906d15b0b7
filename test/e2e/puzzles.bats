#!/usr/bin/env bats
# The compare stage gets past each kind of comparison in few runs.

load helpers

FILLER='some bytes to start from'

# solve PUZZLE SEED [OPTION...]: fails unless a short campaign finds the puzzle's crash. Trimming
# is off because it would cut away the bytes that no branch depends on yet.
solve() {
    local puzzle=$1 seed=$2 target
    shift 2
    target=$(compile_target puzzles -O2 ${FLAG:+"$FLAG"})
    rm -rf out
    [[ -d in ]] || make_seeds in "$seed"
    AFL_DISABLE_TRIM=1 AFL_BENCH_UNTIL_CRASH=1 \
        afl-fuzz -i in -o out -s 1 -E "${RUNS:-5000}" "$@" -- "$target" "$puzzle"
    crash=$(find out -path '*/crashes/id:*')
    [[ $crash == *op:${FOUND_BY:-compare}* ]]
}

@test "an integer is matched in either byte order, and in a narrower field" {
    solve little-endian "$FILLER"
    solve big-endian "$FILLER"
    solve narrow "$FILLER"
}

@test "an integer is matched although the program takes one from it" {
    solve off-by-one "$FILLER"
}

@test "a narrow range is entered" {
    solve range "$FILLER"
}

@test "a number is matched as decimal and as hexadecimal text" {
    solve decimal '42 apples'
    solve hex '42 apples'
}

@test "every case of a switch is tried" {
    solve cases "$FILLER"
}

@test "the operands of memcmp and strstr are matched" {
    solve memory "$FILLER"
    solve substring "$FILLER"
}

@test "a word is replaced by a longer one without harm to what follows" {
    solve keyword 'word and the rest'
    [[ $(<"$crash") == 'transubstantiate and the rest' ]]
}

@test "colouring finds the one offset that matters among thousands alike" {
    mkdir in
    head -c 4000 /dev/zero >in/zeros
    RUNS=100 solve offset ''
}

@test "a stored checksum is set to the computed one" {
    solve checksum "$FILLER"
}

@test "comparisons behind each other are solved in turn" {
    RUNS=20000 solve chain "$FILLER"
}

@test "a string that replacement cannot place reaches havoc through the dictionary" {
    FOUND_BY=havoc RUNS=50000 solve token xxxxxxxxxxxx --objectives speed
}

@test "the cmp objective climbs a comparison of transformed bytes, which coverage alone does not" {
    FOUND_BY=sweep RUNS=30000 solve scrambled "I, $FILLER" -D # one bit from the first byte
    afl-fuzz -i in -o without -s 1 -E 30000 -D --objectives speed \
        -- "$(compile_target puzzles -O2)" scrambled
    [ "$(count_entries without/crashes)" -eq 0 ]
}

@test "a sweep goes on beyond the end of the input" {
    FOUND_BY='*' RUNS=30000 solve scrambled I -D
    [ "$(cat out/queue/*,op:sweep,pos:1 | wc -c)" -eq 2 ]
}

@test "a long loop leaves room in the log for what follows it" {
    RUNS=500 solve after-a-loop "$FILLER"
}

@test "a crash that only logging causes is not a finding" {
    target=$(compile_target puzzles -O2)
    make_seeds in "$FILLER"
    afl-fuzz -i in -o out -s 1 -E 100 --executor fork -- "$target" unterminated
    [[ $(stat_of out stage_execs) == *compare=[1-9]* ]]
    [ "$(count_entries out/crashes)" -eq 0 ]
}

@test "comparisons with the input file's name add nothing to the dictionary" {
    target=$(compile_target puzzles -O2)
    make_seeds in "$FILLER"
    afl-fuzz -i in -o as-name -s 1 -E 100 -- "$target" @@
    [ -z "$(find as-name -path '*/auto_extras/*')" ]
    afl-fuzz -i in -o as-word -s 1 -E 100 -- "$target" no-such-puzzle
    [ -n "$(find as-word -path '*/auto_extras/*')" ]
}

@test "-d and -S leave the stage on" {
    solve big-endian "$FILLER" -d
    solve big-endian "$FILLER" -S second
}

@test "operands are logged under every executor" {
    for executor in reset fork exec; do
        solve big-endian "$FILLER" --executor "$executor"
    done
    FLAG=-DPERSISTENT solve big-endian "$FILLER" --executor persistent
}

@test "operands are logged without optimisation" {
    for puzzle in big-endian cases memory; do
        FLAG=-O0 solve "$puzzle" "$FILLER"
    done
}

@test "a GCC build logs its integers and switches" {
    for puzzle in big-endian cases checksum; do
        TARGET_CC=afl-gcc solve "$puzzle" "$FILLER"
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
