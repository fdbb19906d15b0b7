#!/usr/bin/env bats
# Each kind of recursion is driven from one level to a thousand in few runs.

load helpers

# deepen RECURSION SEED: the seed may have backslash escapes.
deepen() {
    local target
    target=$(compile_target depths -O2)
    mkdir in
    printf %b "$2" >in/seed
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i in -o out -s 1 -E 100000 -- "$target" "$1"
    [ "$(count_entries out/crashes)" -eq 1 ]
}

@test "a level may take a keyword and several tokens" {
    deepen keyword 'if a then b'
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
