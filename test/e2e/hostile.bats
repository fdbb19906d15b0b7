#!/usr/bin/env bats
# No target takes the fuzzer down, spoils another run, or leaves anything behind.

# Each test sets target and executor for itself.
# shellcheck disable=SC2030,SC2031
bats_require_minimum_version 1.5.0
load helpers

# build KIND: sets target and executor. A foreign kind is built by AFL++.
build() {
    local flags=(-O1 -pthread)
    executor=${1#foreign-}
    [[ $executor != persistent ]] || flags+=(-DPERSISTENT)
    if [[ $1 == foreign-* ]]; then
        require_aflpp
        target=$(TARGET_CC=afl-cc aflpp compile_target hostile "${flags[@]}" 2>/dev/null)
    else
        target=$(compile_target hostile "${flags[@]}")
    fi
}

# outcomes [OPTION...]: prints how each input in ./in ended, on one line.
outcomes() {
    rm -rf maps
    afl-showmap -i in -o maps -t 20000 --executor "$executor" --counters "$@" \
        -- "$target" @@ ${EXTRA:+"$EXTRA"} 2>&1 | tee said | awk '/^seed/ { printf "%s ", $2 }'
}

all_left_are_gone() {
    local id
    while read -r id; do
        is_gone "$id" || return
    done <left
}

@test "threads, exec, chdir, reused descriptors and a spoilt input file harm no other run" {
    make_seeds in thread exec reuse unlink abort rename rewrite chdir abort status
    for kind in reset fork exec foreign-fork; do
        build "$kind"
        [[ $(outcomes) == "ok ok ok ok crash ok ok ok crash ok " ]]
    done
}

@test "what a run leaves beside its input is gone before the next" {
    make_seeds in litter litter1 litter2 a litter3
    for kind in reset persistent fork exec foreign-fork; do
        build "$kind"
        [[ $(outcomes) == "ok ok ok ok ok " ]]
    done
}

@test "signals, timers and descriptors changed before a deferred start do not reach the server" {
    make_seeds in a pester abort leak{1..6} abort2
    target=$(compile_target hostile -O1 -pthread -DDEFERRED)
    for executor in reset fork; do
        [[ $(EXTRA=badly outcomes) == "ok ok crash ok ok ok ok ok ok crash " ]]
    done
}

@test "runaway memory is a crash, with a sanitizer too, and a slow leak is not" {
    make_seeds in leak{1..7} greedy a
    for kind in reset persistent fork exec foreign-fork; do
        build "$kind"
        [[ $(outcomes --resident-limit 64) == "ok ok ok ok ok ok ok crash ok " ]]
    done
    target=$(AFL_USE_ASAN=1 compile_target hostile -O1 -pthread) executor=reset
    [[ $(outcomes --resident-limit 64) == "ok ok ok ok ok ok ok crash ok " ]]
}

@test "an input that passes the resident limit is kept, and triage names the cause" {
    make_seeds in a greedy
    build reset
    run -0 afl-fuzz -i in -o out -s 1 -E 20 -t 5000+ --resident-limit 64 -- "$target" @@
    [[ $output == *"more memory than --resident-limit"* ]]
    [[ $(cat out/crashes/id:000000,sig:09,*) == greedy ]]
    [[ $(afl-triage --json --minimise 0 out | json 'j["bugs"][0]["kind"]') == out-of-memory ]]
}

@test "a target that writes all over the shared memory adds no false coverage" {
    make_seeds in a scribble b abort
    for kind in reset persistent fork exec; do
        build "$kind"
        [[ $(outcomes) == "ok crash ok crash " ]]
        [[ ! -s maps/seed1 && -s maps/seed2 ]]
        cmp maps/seed0 maps/seed2
    done
}

@test "many deadly inputs in a row are survived, but not a program that is deadly on all" {
    make_seeds in scribble{1..9} a
    build fork
    [[ $(outcomes) == "$(printf 'crash %.0s' {1..9})ok " ]]
    echo 'int main(void) { return kill(getppid(), 9); }' >deadly.c
    afl-clang-fast -include signal.h -include unistd.h deadly.c -o deadly
    run -1 afl-fuzz -i in -o out -- ./deadly
    [[ $output == *"was lost 16 times in a row"* ]]
}

@test "a campaign counts its lost servers and goes on" {
    make_seeds in a scribble
    build reset
    afl-fuzz -i in -o out -s 1 -E 20 -- "$target" @@
    (($(stat_of out target_restarts) > 0 && $(stat_of out execs_done) == 20))
    (($(stat_of out edges_found) < 200))
    [[ $(cat out/unconfirmed/id:000000,*) == scribble ]]
}

@test "no child, daemon or scratch file outlives the fuzzer, whichever signal ends it" {
    make_seeds in daemon child-then-hang
    mkdir scratch
    for case in reset:KILL reset:TERM persistent:KILL persistent:HUP fork:USR2 exec:KILL exec:TERM \
        foreign-fork:KILL foreign-persistent:KILL foreign-persistent:TERM; do
        build "${case%:*}"
        rm -rf out
        : >left
        AFL_TMPDIR=scratch afl-fuzz -i in -o out -t 100000 --executor "$executor" \
            -- "$target" @@ 3>&- &
        eventually awk 'END { exit NR < 3 }' left
        pgrep -P $! >>left
        kill -s "${case#*:}" $!
        wait $! || true
        all_left_are_gone
        [[ -z $(ls -A scratch) ]]
        [[ -z $(awk -v id=$! '$5 == id' /proc/sysvipc/shm) ]]
    done
}

@test "daemons are ended while the campaign goes on" {
    make_seeds in daemon
    build fork
    afl-fuzz -i in -o out -G 6 -- "$target" @@ 3>&- &
    eventually awk 'END { exit NR < 30 }' left
    is_gone "$(sed -n 30p left)"
    kill $!
    wait $!
}

@test "a run that is suspended with the fuzzer is no timeout, without our server too" {
    make_seeds in child-await
    for kind in exec foreign-fork; do
        build "$kind"
        rm -rf left go maps
        AFL_TMPDIR=. afl-showmap -i in -o maps -t 700 --executor "$executor" --counters \
            -- "$target" @@ 2>said 3>&- &
        eventually test -s left
        kill -STOP $!
        sleep 0.9
        kill -CONT $!
        sleep 0.02
        touch go
        wait $!
        grep '^seed0.* ok' said
    done
}

@test "a wall clock that jumps both ways changes no result" {
    make_seeds in iaib
    target=$(compile_target quiet_overflows -O1)
    cc -shared -fPIC "$TARGETS/inject.c" -o inject.so
    skip_if_sanitized
    afl-fuzz -i in -o steady -s 1 -E 300 -S one -- "$target" @@
    LD_PRELOAD=$PWD/inject.so INJECT_KIND=clock afl-fuzz -i in -o jumpy -s 1 -E 300 -S one \
        -- "$target" @@
    diff <(ls steady/one/queue) <(ls jumpy/one/queue)
    (($(stat_of jumpy/one total_timeouts) == 0 && $(stat_of jumpy/one run_time) < 3600))
    (($(stat_of jumpy/one last_update) != $(stat_of jumpy/one start_time)))
}

@test "one routine sends every signal to another process" {
    run grep -rlE 'SYS_kill|\b(kill|killpg|sigqueue|pidfd_send_signal)\(' --include='*.[ch]' \
        "$ROOT"/{src,tools,llvm_mode,protocol} "$ROOT"/*.c
    [[ $output == "$ROOT/protocol/syscall.c" ]]
}

@test "a run that someone else kills is not taken for a crash" {
    make_seeds in a child-await
    build fork
    afl-fuzz -i in -o out -s 1 -E 10 -t 100000 --executor fork -- "$target" @@ 3>&- &
    eventually test -s left
    waiting=$(ps -o ppid= "$(cat left)" | xargs)
    kill -TERM "$waiting"
    is_gone "$waiting"
    touch go
    wait $!
    (($(count_entries out/crashes) == 0 && $(count_entries out/unconfirmed) == 1))
}

@test "an inherited ignored SIGCHLD hides no crash, and nohup keeps its meaning" {
    make_seeds in a abort
    build exec
    run -3 env --ignore-signal=CHLD afl-fuzz -i in -o out -j 1 -E 3 --executor exec --fail-on-crash \
        -- "$target" @@

    make_seeds in a child-await
    nohup afl-fuzz -i in -o later -E 4 -t 100000 -- "$target" @@ >log 3>&- &
    eventually test -s left
    kill -HUP $!
    touch go
    wait $!
    grep 'the run limit was reached' log
}
