#!/usr/bin/env bats
# What all four executors promise, and what a user reads when the target does not start.

bats_require_minimum_version 1.5.0
load helpers

EXECUTORS=(reset persistent fork exec)

unruly() {
    local flags=()
    [[ $1 != persistent ]] || flags+=(-DPERSISTENT)
    compile_target unruly "${flags[@]}" ${VARIANT:+"$VARIANT"}
}

# outcomes EXECUTOR [ARGUMENT...]: prints how each input in ./in ended, on one line.
outcomes() {
    local executor=$1
    shift
    rm -rf maps
    afl-showmap -i in -o maps -t 500 -m "${MEMORY:-none}" --executor "$executor" --counters \
        -- "$(unruly "$executor")" "$@" 2>&1 | tee said | awk '/^seed/ { printf "%s ", $2 }'
}


@test "a crash or a timeout is pinned on its input, and the rest of the batch runs" {
    make_seeds in a abort b hang fault exit c d e f
    for executor in "${EXECUTORS[@]}"; do
        [[ $(outcomes "$executor" @@) == "ok crash ok timeout crash ok ok ok ok ok " ]]
    done
}

@test "standard input holds each input whole, however long the last was" {
    make_seeds in abortive abort abor a abort
    for executor in "${EXECUTORS[@]}"; do
        [[ $(outcomes "$executor") == "ok crash ok ok crash " ]]
    done
}

@test "AFL_CRASH_EXITCODE makes an exit a crash" {
    make_seeds in a exit b
    for executor in "${EXECUTORS[@]}"; do
        [[ $(AFL_CRASH_EXITCODE=42 outcomes "$executor" @@) == "ok crash ok " ]]
    done
}

@test "endless output is a timeout" {
    make_seeds in chatter a
    [[ $(outcomes reset @@) == "timeout ok " ]]
}

@test "a program with a mock clock still times out" {
    make_seeds in a hang b
    for executor in reset persistent fork; do
        [[ $(VARIANT=-DMOCK_CLOCK outcomes "$executor" @@) == "ok timeout ok " ]]
    done
}

@test "a run that is suspended with its server is no timeout" {
    make_seeds in await-go
    for executor in reset persistent fork; do
        rm -f waiter go
        outcomes "$executor" @@ >outcome 3>&- &
        until [[ -s waiter ]]; do sleep 0.01; done
        read -r server child <waiter
        kill -STOP "$server" "$child"
        touch go
        sleep 0.6
        kill -CONT "$server"
        sleep 0.05
        kill -CONT "$child"
        wait $!
        [[ $(<outcome) == "ok " ]]
    done
}

@test "memory that one run used does not count against the next one's -m" {
    make_seeds in grow-heap map grow-heap map
    for executor in reset fork; do
        [[ $(MEMORY=60 outcomes "$executor" @@) == "ok ok ok ok " ]]
        grep -q "Executor: $executor" said
        mv maps "$executor"
    done
    diff -r reset fork
}

@test "few descriptors, a high inherited one or an unlimited stack cost no executor" {
    make_seeds in a abort b
    for executor in "${EXECUTORS[@]}"; do
        unruly "$executor"
        [[ $(ulimit -n 256 -s "$(ulimit -Hs)" && outcomes "$executor" @@ 240<&0) == "ok crash ok " ]]
        grep -q "Executor: $executor" said
    done
}

@test "reset, fork and exec count the same edges, work, stack and bytes" {
    make_seeds in a abor exit sleepe
    for executor in reset fork exec; do
        afl-showmap -i in -o "$executor" --executor "$executor" --counters \
            -- "$(unruly fork)" @@ 2>&1 | grep '^seed' >counters
        mv counters "$executor"
    done
    diff -r reset fork
    diff -r fork exec
}

@test "a target that kills its server, scribbles or closes our descriptors spoils no other run" {
    for deed in kill-server scribble close-others; do
        make_seeds in a "$deed" b abort c
        for executor in reset persistent fork; do
            echo "$deed under $executor"
            [[ $(outcomes "$executor" @@) == "ok "*" ok crash ok " ]]
        done
    done
}

@test "no descendant outlives its run" {
    make_seeds in sleeper sleeper-then-hang
    for executor in "${EXECUTORS[@]}"; do outcomes "$executor" @@; done
    [[ $(wc -l <sleepers) -ge 8 ]]
    while read -r sleeper; do is_gone "$sleeper"; done <sleepers
}

@test "no descendant outlives a server that was killed" {
    make_seeds in sleeper-then-kill-server a
    for executor in reset persistent fork; do outcomes "$executor" @@; done
    [[ $(wc -l <sleepers) -ge 3 ]]
    while read -r sleeper; do is_gone "$sleeper"; done <sleepers
}

@test "no process or input file outlives the command, whichever signal ends it" {
    make_seeds in sleeper-then-hang
    mkdir scratch
    for signal in TERM KILL; do
        rm -rf sleepers maps
        AFL_TMPDIR=scratch afl-showmap -i in -o maps -t 100000 -- "$(unruly fork)" @@ 3>&- &
        until [[ -s sleepers ]]; do sleep 0.05; done
        server=$(pgrep -P $! unruly)
        kill -s "$signal" $!
        wait $! || true
        is_gone "$server"
        is_gone "$(cat sleepers)"
        [[ -z $(ls -A scratch) ]]
    done
}

@test "a server behind two wrappers does not outlive a killed command" {
    make_seeds in await-go
    printf '#!/bin/sh\n"$@"\nexit\n' >wrapper
    chmod +x wrapper
    AFL_TMPDIR=. afl-showmap -i in -o maps -t 100000 -- ./wrapper ./wrapper "$(unruly fork)" @@ 3>&- &
    until [[ -s waiter ]]; do sleep 0.05; done
    read -r server child <waiter
    kill -KILL $!
    wait $! || true
    is_gone "$server"
    is_gone "$child"
}

@test "a program behind a wrapper script is fuzzed" {
    make_seeds in a abort
    printf '#!/bin/sh\n"%s" "$@"\n' "$(unruly fork)" >wrapper
    chmod +x wrapper
    run afl-showmap -i in -o maps -- ./wrapper @@
    [[ $output == *"Executor: reset. Crashes: 1."* ]]
}

@test "the input moves to the output folder for a target that shuns memory" {
    make_seeds in a
    run -0 afl-fuzz -i in -o out -s 1 -E 200 -- "$(compile_target needs_real_folder)" @@
    [[ $output == *"The input goes to $PWD/out/.cur_input"* ]]
}

@test "a missing program is named, with the remedy" {
    make_seeds in a
    run -1 afl-fuzz -i in -o out -- ./absent @@
    [[ $output == *"PROGRAM ABORT : Program not found"*"./absent"*"try:"* ]]
    cp "$(unruly fork)" nearby
    run -1 afl-fuzz -i in -o out -- nearby @@
    [[ $output == *"name it as ./nearby"* ]]
}

@test "an uninstrumented program is told from one that dies" {
    make_seeds in a
    run -1 afl-fuzz -i in -o out -- cat @@ /absent
    [[ $output == *"No instrumentation detected"*"/absent"*"CC=afl-clang-fast"* ]]
}

@test "a program that fails before main shows how, and the end of its stderr" {
    make_seeds in a
    target=$(compile_target bad_start)
    FAILURE='exit' run -1 afl-fuzz -i in -o out -- "$target"
    [[ $output == *"target binary terminated"*"status 3"*"no licence for ?[2Jexit"*"try:"* ]]
    FAILURE=abort run -1 afl-fuzz -i in -o out -- "$target"
    [[ $output == *"target binary crashed"*"signal 6"*"no licence"* ]]
    FAILURE='wait' AFL_FORKSRV_INIT_TMOUT=200 run -1 afl-fuzz -i in -o out -- "$target"
    [[ $output == *"did not reach main"*"AFL_FORKSRV_INIT_TMOUT"* ]]
}

@test "a program that fails on one start only is started again" {
    make_seeds in a
    touch first-start
    FAILURE=once afl-fuzz -i in -o out -s 1 -E 100 -- "$(compile_target bad_start)"
    [[ ! -e first-start && $(count_entries out/crashes) -eq 0 ]]
}

@test "a missing library is named" {
    make_seeds in a
    cc -shared -x c /dev/null -o libgone.so
    afl-clang-fast "$TARGETS/unruly.c" -L. -Wl,--no-as-needed -lgone -o target
    run -1 afl-fuzz -i in -o out -- ./target @@
    [[ $output == *"status 127"*"libgone.so"*"LD_LIBRARY_PATH"* ]]
}

@test "a memory limit that a sanitizer cannot start in is explained" {
    make_seeds in a
    run -1 afl-fuzz -i in -o out -m 50 -- "$(AFL_USE_ASAN=1 compile_target unruly)" @@
    [[ $output == *"use -m none"* ]]
}

@test "-m 50 leaves a small program its fast executor" {
    make_seeds in a
    afl-fuzz -i in -o out -m 50 -s 1 -E 500 -- "$(compile_target bad_start)"
    [[ $(stat_of out executor) == reset ]]
}
