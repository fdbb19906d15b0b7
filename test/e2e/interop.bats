#!/usr/bin/env bats
# Binaries and output folders pass both ways between MobFuzz, AFL 2.57b and AFL++. AFL++ is the
# installed one. Programs written from the protocol stand in for 2.57b and for AFL++ 4.2x.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    make_seeds in Hi
    echo '"H!"' >dictionary
}

ours() {
    compile_target interop_program -O0 "$@"
}

# theirs [FLAG...]: the same program, built by AFL++.
theirs() {
    AFL_QUIET=1 AFL_DONT_OPTIMIZE=1 TARGET_CC=$(aflpp command -v "${AFLPP_CC:-afl-clang-fast}") \
        aflpp compile_target interop_program -O0 "$@"
}

stand_in() {
    TARGET_CC=cc compile_target "interop_$1" "${@:2}"
}

# Compares the maps of Ho and Hi in a folder.
maps_follow_the_input() {
    [[ -s $1/seed1 && -s $1/seed3 ]]
    run -1 cmp "$1/seed1" "$1/seed3"
}

# we_can_fuzz PROGRAM [ARGUMENT...]
we_can_fuzz() {
    make_seeds four Hi Ho 'H!' Hi
    run -0 afl-showmap -i four -o maps -- "$@"
    [[ $output == *"Crashes: 1. Timeouts: 0."* ]]
    maps_follow_the_input maps
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i in -o out -x dictionary -s 1 -E 20000 -- "$@"
    grep -q '^H!' out/crashes/id:*
}

# aflpp_can_fuzz PROGRAM
aflpp_can_fuzz() {
    make_seeds four Hi Ho 'H!' Hi
    aflpp afl-showmap -q -i four -o maps -- "$1"
    maps_follow_the_input maps
    AFL_BENCH_UNTIL_CRASH=1 aflpp afl-fuzz -i in -o out -x dictionary -s 1 -E 50000 -- "$1"
    grep -q '^H!' out/default/crashes/id:*
}

# afl_can_fuzz PROGRAM ENDING: ENDING is how a normal run ends, "exit" or "stop".
afl_can_fuzz() {
    run -0 "$(stand_in parent)" "$1" Hi Hi Ho 'H!' Hi Hi
    [[ ${lines[1]} == "$2 "[1-9]* && ${lines[2]} == "$2 "[1-9]* && ${lines[3]} == 'signal-6 '* ]]
    [[ ${lines[1]} != "${lines[2]}" && ${lines[1]} == "${lines[5]}" ]]
}

# ---- AFL++ 4.04c's binaries under MobFuzz ----

@test "we fuzz a plain AFL++ binary, and see the edges that AFL++ sees" {
    require_aflpp
    we_can_fuzz "$(theirs)"
    aflpp afl-showmap -q -e -o expected -- "$(theirs)" <in/seed0
    afl-showmap -q -e -o single -- "$(theirs)" <in/seed0

    # Like AFL 2.57b and unlike AFL++, we also show the runtime's mark in byte 0.
    for map in single maps/seed0; do
        diff expected <(sed '/^000000:/d; s/:.*/:1/' "$map")
    done
}

@test "we fuzz a persistent AFL++ binary" {
    require_aflpp
    we_can_fuzz "$(theirs -DPERSISTENT)"
    [[ $(stat_of out executor) == persistent ]]
}

@test "we fuzz a deferred AFL++ binary" {
    require_aflpp
    we_can_fuzz "$(theirs -DDEFERRED)"
    [[ $(stat_of out target_mode) == *deferred* ]]
}

@test "we fuzz an AFL++ binary that takes inputs from shared memory" {
    require_aflpp
    we_can_fuzz "$(theirs -DSHARED_MEMORY)"
}

@test "we fuzz a libFuzzer harness with AFL++'s driver" {
    require_aflpp
    we_can_fuzz "$(theirs -DLIBFUZZER -fsanitize=fuzzer)"
}

@test "we fuzz an AFL++ binary whose map is over 64 KiB" {
    require_aflpp
    we_can_fuzz "$(theirs -DWIDE)"
    afl-showmap -q -o single -- "$(theirs -DWIDE)" <in/seed0
    for map in single maps/seed0; do
        awk -F: '$1 > 65536 { found = 1 } END { exit !found }' "$map"
    done
}

@test "we use the dictionary in an AFL++ LTO binary" {
    require_aflpp
    target=$(AFLPP_CC=afl-clang-lto theirs -DPERSISTENT) || skip "AFL++'s LTO mode does not work"
    make_seeds long 'nothing to see here'
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i long -o out -s 1 -E 50000 -- "$target"
    grep -q '^open, sesame!!' out/crashes/id:*
}

# ---- The other handshakes under MobFuzz ----

# we_can_drive BASE PROGRAM [ARGUMENT...]: BASE is where interop_server.c's edges start.
we_can_drive() {
    make_seeds five a '!' b 'never end' c
    afl-showmap -i five -o maps -t 300 -- "${@:2}" 2>&1 | tee log
    grep -q 'Crashes: 1. Timeouts: 1.' log
    printf '%06d:1\n' 1 $(($1 + 97)) 1 $(($1 + 98)) 1 $(($1 + 99)) | diff - <(cat maps/seed{0,2,4})
}

@test "we speak AFL 2.57b's protocol: plain, persistent and deferred" {
    we_can_drive 1000 "$(stand_in server)"
    we_can_drive 1000 "$(stand_in server -DDEFERRED)"
    we_can_drive 1000 "$(stand_in server -DPERSISTENT)"
    grep -q 'Executor: persistent.' log
}

@test "we speak AFL++ 4.2x's protocol, with each mixture of its options" {
    for options in versioned 'versioned '{shared-memory,dictionary,'shared-memory dictionary'}; do
        read -ra words <<<"$options"
        we_can_drive 100000 "$(stand_in server -DPERSISTENT)" "${words[@]}"
    done
}

@test "we use the dictionary that a 4.2x binary offers" {
    make_seeds long 'nothing to see here'
    target=$(stand_in server -DPERSISTENT)
    afl-fuzz -i long -o out -s 1 -E 3000 -- "$target" versioned dictionary
    grep -rq 'open, sesame!!' out/crashes
}

@test "an error word from either generation of AFL++ is explained" {
    for word in effe0001 f800018f; do
        run -1 afl-fuzz -i in -o "out$word" -E 100 -- "$(stand_in server)" "error=$word"
        [[ $output == *"PROGRAM ABORT : "*map* ]]
    done
}

@test "-Q runs the program through the afl-qemu-trace in AFL_PATH" {
    mkdir qemu
    cat >qemu/afl-qemu-trace <<END
#!/bin/bash
echo "\$QEMU_LOG \$*" >"$PWD/called"
exec "$(stand_in server)"
END
    chmod +x qemu/afl-qemu-trace
    export AFL_PATH=$PWD/qemu
    afl-showmap -Q -q -o map -- /bin/true one <<<a
    [[ $(<called) == 'nochain -- /bin/true one' && $(<map) == *001097:1 ]]
    afl-fuzz -Q -i in -o out -s 1 -E 300 -- /bin/true
    (($(count_entries out/queue) > 1))
    [[ $(stat_of out target_mode) == *qemu* ]]
}

# ---- Our binaries under the others ----

@test "AFL++ fuzzes our plain binary" {
    require_aflpp
    aflpp_can_fuzz "$(ours)"
    aflpp afl-showmap -q -o single -- "$(ours)" <in/seed0
    [[ -s single ]]
}

@test "AFL++ fuzzes our persistent binary" {
    require_aflpp
    aflpp_can_fuzz "$(ours -DPERSISTENT)"
    [[ $(stat_of out/default target_mode) == *persistent* ]]
}

@test "AFL++ feeds our binary through shared memory" {
    require_aflpp
    aflpp_can_fuzz "$(ours -DSHARED_MEMORY)"
    [[ $(stat_of out/default target_mode) == *shmem_testcase* ]]
}

@test "AFL++ fuzzes a libFuzzer harness with our driver" {
    require_aflpp
    aflpp_can_fuzz "$(ours -DLIBFUZZER -fsanitize=fuzzer)"
}

@test "AFL 2.57b can fuzz our binaries of every shape within 50 MiB" {
    afl_can_fuzz "$(ours)" exit
    afl_can_fuzz "$(ours -DDEFERRED)" exit
    afl_can_fuzz "$(ours -DPERSISTENT)" stop
    afl_can_fuzz "$(ours -DSHARED_MEMORY)" stop
    afl_can_fuzz "$(ours -DLIBFUZZER -fsanitize=fuzzer)" stop
}

@test "our binary with more edges than AFL's map holds runs under AFL 2.57b and AFL++" {
    run -0 afl-showmap -C -i in -o map -- "$(ours -DWIDE)"
    [[ $output =~ out\ of\ ([0-9]+) ]]
    ((BASH_REMATCH[1] > 65536))
    afl_can_fuzz "$(ours -DWIDE)" exit
    require_aflpp
    aflpp_can_fuzz "$(ours -DWIDE)"
}

# ---- Folders ----

# hashes_of FOLDER...
hashes_of() {
    find "$@" -maxdepth 1 -name 'id:*' -exec md5sum {} + | cut -c 1-32 | sort -u
}

@test "we resume AFL++'s output folder and keep its findings" {
    require_aflpp
    aflpp_can_fuzz "$(ours -DPERSISTENT)"
    crashes=$(hashes_of out/default/crashes)
    entries=$(count_entries out/default/queue)
    afl-whatsup -d out | grep 'Crashes found : [1-9]'
    afl-plot out/default page

    afl-fuzz -i - -o out -s 1 -E 2000 -- "$(ours -DPERSISTENT)"
    [[ $(stat_of out/default afl_version) == 2.57b ]]
    (($(count_entries out/default/queue) >= entries))
    [[ -z $(comm -23 <(echo "$crashes") <(hashes_of out/default/crashes*)) ]]
}

@test "an AFL++ instance and one of ours import each other's finds" {
    require_aflpp
    target=$(ours -DPERSISTENT)
    make_seeds short x
    make_seeds other Ho
    export AFL_IMPORT_FIRST=1

    aflpp afl-fuzz -i in -o sync -M first -s 1 -E 10 -- "$target"
    afl-fuzz -i short -o sync -S second -s 1 -E 500 -- "$target"
    grep -q '^Hi' sync/second/queue/id:*sync:first*

    # An AFL++ secondary imports only from a main instance that is running.
    afl-fuzz -i other -o back -M first -s 1 -V 100 -- "$target" >log 3>&- &
    pid=$!
    until [[ -e back/first/fuzzer_stats ]]; do
        kill -0 "$pid"
        sleep 0.05
    done
    run aflpp afl-fuzz -i short -o back -S second -s 1 -E 500 -- "$target"
    kill -INT "$pid"
    wait "$pid"
    [[ $status == 0 && $output != *'no -M main node'* ]]
    grep -q '^Ho' back/second/queue/id:*sync:first*
}
