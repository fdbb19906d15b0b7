#!/usr/bin/env bats
# The preloaded libraries: libdislocator.so and libtokencap.so.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    ulimit -c 0
    heap=$(TARGET_CC=cc compile_target tools_heap -O0 -fno-builtin -w)
    tokens=$(TARGET_CC=cc compile_target tools_tokens -O0 -fno-builtin)
}

dislocated() {
    LD_PRELOAD=$ROOT/libdislocator.so "$@"
}

@test "libdislocator leaves correct programs working" {
    dislocated "$heap" properly
    AFL_ALIGNED_ALLOC=1 dislocated "$heap" properly
    [[ $(seq 500 | dislocated sort -rn | head -n 1) == 500 ]]
}

@test "libdislocator turns each heap error into a signal" {
    for error in overflow after-free double-free stale; do
        run -139 dislocated "$heap" "$error"
    done
    run -134 dislocated "$heap" underflow
    AFL_ALIGNED_ALLOC=1 run -134 dislocated "$heap" overflow
    run -204 dislocated "$heap" fresh-byte
}

@test "libdislocator's variables set its limit, its strictness and its log" {
    run -0 dislocated "$heap" ten-megabytes
    AFL_LD_LIMIT_MB=5 run -1 dislocated "$heap" ten-megabytes
    AFL_LD_LIMIT_MB=5 AFL_LD_HARD_FAIL=1 run -134 dislocated "$heap" ten-megabytes
    run -134 dislocated "$heap" huge-calloc
    AFL_LD_NO_CALLOC_OVER=1 run -0 dislocated "$heap" huge-calloc
    AFL_LD_VERBOSE=1 run -0 dislocated "$heap"
    [[ $output == *allocated*'10 bytes'*freed* ]]
}

@test "AFL_PRELOAD brings libdislocator to the target under every executor" {
    target=$(compile_target tools_heap -O0 -fno-builtin -w)
    make_seeds in a b c
    for executor in reset fork exec; do
        for case in properly:0 overflow:3; do
            AFL_PRELOAD=$ROOT/libdislocator.so run -0 \
                afl-showmap -C -i in -o map --executor "$executor" -- "$target" "${case%:*}"
            [[ $output == *"Crashes: ${case#*:}."* ]]
        done
    done
}

@test "libtokencap appends the constants of 3 to 32 bytes as dictionary lines" {
    echo '"earlier"' >found
    AFL_TOKEN_FILE=found LD_PRELOAD=$ROOT/libtokencap.so "$tokens" 'not a constant'
    printf '"%s"\n' earlier first second Third Fourth 'a\x00\x22\x5c\xff' sixth Seventh |
        sort | cmp - <(sort found)
    LD_PRELOAD=$ROOT/libtokencap.so "$tokens" text 2>&1 | grep -qx '"first"'
}

@test "libtokencap changes no comparison's result" {
    for text in '' a first firs firstly second THIRD fourth 'a sixth sEVENTH' sixt é zzz; do
        [[ $(LD_PRELOAD=$ROOT/libtokencap.so "$tokens" "$text" 2>log) == "$("$tokens" "$text")" ]]
    done
}
