#!/usr/bin/env bats
# -j: several instances under one command.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    program=$(compile_target quiet_overflows -O1)
    make_seeds in iaib
}

teardown() {
    [[ -z ${supervisor:-} ]] || kill "$supervisor" 2>/dev/null || true
}

start_supervisor() {
    afl-fuzz -i in -o out -j 2 -- "$program" @@ >log 3>&- &
    supervisor=$!
    eventually test -e out/core-01/fuzzer_stats -a -e out/core-02/fuzzer_stats
}

has_taken() {
    [[ -e $1 ]] && (($(od -An -tu4 "$1") == $2))
}

has_other_pid() {
    [[ $(stat_of "$1" fuzzer_pid) != "$2" ]]
}

@test "the instances are ordinary ones with different pioneer orders, and resume together" {
    afl-fuzz -i in -o out -j 3 -s 1 -E 3000 --round 0.02 --summary s.json -- "$program" @@
    [[ $(ls out) == $'core-01\ncore-02\ncore-03' && $(json 'j["runs"]' <s.json) == 9000 ]]
    for name in out/*; do sed -n 2,8p "$name/rounds.csv" | cut -d, -f2 | xargs; done >orders
    (($(sort -u orders | wc -l) == 3))
    [[ $(stat_of out/core-01 stage_execs) != *deterministic=0* ]]
    [[ $(stat_of out/core-02 stage_execs) == *deterministic=0* ]]

    afl-fuzz -i - -o out -j 4 -s 1 -E 1000 -- "$program" @@
    (($(stat_of out/core-03 execs_done) == 4000 && $(count_entries out/core-04/queue) > 1))
}

@test "-S names the instances, and -j auto keeps to the allowed cores" {
    core=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    taskset -c "$core" afl-fuzz -i in -o out -j auto -S node -s 1 -E 100 -- "$program" @@
    [[ $(ls out) == node-01 ]]
}

@test "a killed instance is resumed, and one signal stops them all" {
    start_supervisor
    first=$(stat_of out/core-02 fuzzer_pid)
    kill -KILL "$first"
    eventually has_other_pid out/core-02 "$first"
    grep 'Starting core-02 again: core-02 died of signal 9' log

    kill "$supervisor"
    wait "$supervisor"
    has_ended "$(stat_of out/core-01 fuzzer_pid)"
    has_ended "$(stat_of out/core-02 fuzzer_pid)"
}

@test "an instance's find reaches the others while they run" {
    start_supervisor
    printf 'a find' >out/core-01/queue/id:900000
    eventually has_taken out/core-02/.synced/core-01 900001
}

@test "no instance outlives a supervisor that is killed" {
    start_supervisor
    kill -KILL "$supervisor"
    is_gone "$(stat_of out/core-01 fuzzer_pid)"
    is_gone "$(stat_of out/core-02 fuzzer_pid)"
}

@test "an error at the start is told once, and a warning too" {
    run -1 afl-fuzz -i in -o out -j 3 -- /bin/true
    (($(grep -c 'No instrumentation detected' <<<"$output") == 1))
    : >in/empty
    run -0 afl-fuzz -i in -o out -j 2 -s 1 -E 100 -- "$program" @@
    (($(grep -c 'empty file' <<<"$output") == 1))
}

@test "one instance's crash ends them all under AFL_BENCH_UNTIL_CRASH, with status 3 if asked" {
    make_seeds in '!x'
    AFL_BENCH_UNTIL_CRASH=1 run -3 afl-fuzz -i in -o out -j 2 -s 1 -E 100000 --fail-on-crash \
        -- "$(compile_target triage_bugs -O1)" @@
    [[ $output == *"afl-triage out"* ]]
}

@test "a terminal gets one screen with a row for each" {
    TERM=xterm env -u AFL_NO_UI script -qec "afl-fuzz -i in -o out -j 2 -E 2000 -- $program @@" screen
    grep -a 'core-01.*(stopped)' screen
    grep -aE ' all +[0-9.]+ +4.00k' screen
}

@test "a start that one instance refuses clears no other's folder" {
    afl-fuzz -i in -o out -j 2 -s 1 -E 500 -- "$program" @@
    before=$(ls out/core-02/queue)
    run -1 afl-fuzz -i out/core-01/queue -o out -j 2 -E 1 -- "$program" @@
    [[ $(ls out/core-02/queue) == "$before" ]]
}

@test "-j goes on from a campaign that had no -j" {
    afl-fuzz -i in -o out -s 1 -E 2000 -- "$program" @@
    AFL_AUTORESUME=1 afl-fuzz -i in -o out -j 2 -s 1 -E 1 -- "$program" @@
    (($(count_entries out/core-02/queue) == $(count_entries out/queue)))
}

@test "the supervisor survives SIGUSR1, and stops an instance that is suspended" {
    start_supervisor
    kill -USR1 "$supervisor"
    kill -STOP "$(stat_of out/core-01 fuzzer_pid)"
    kill "$supervisor"
    wait "$supervisor"
}
