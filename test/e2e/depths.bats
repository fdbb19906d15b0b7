#!/usr/bin/env bats
# Each kind of recursion is driven from one level to a thousand in few runs.

load helpers
load fuzzing

setup() {
    enter_scratch_folder
    target=$(compile_target depths -O2)
}

# attempt RECURSION [OPTION...]
attempt() {
    afl-fuzz -i in -o "${OUT:?}" -s "${SEED:?}" -E "${RUNS:-5000}" "${@:2}" -- "$target" "$1"
}

# deepen RECURSION INPUT: the stack objective is what does it. The input may have backslash escapes.
deepen() {
    mkdir in
    printf %b "$2" >in/seed
    finds_in 4 "attempt $1" "attempt $1 --objectives speed,cmp"
}

@test "a level may take a keyword and several tokens" {
    RUNS=15000 deepen keyword 'if a then b'
}

@test "a level may need closing" {
    deepen brackets '[x]'
}

@test "each level may need a name of its own" {
    deepen names ',a,b'
}

@test "the nesting may lie in a part of a file that offsets and a length describe" {
    deepen part '\x08\0\0\0*int\x04\0\0\0\x04\0\0\0'
}
