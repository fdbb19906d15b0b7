#!/usr/bin/env bats
# Reset must never let one run see what another left.

bats_require_minimum_version 1.5.0
load helpers

UNDONE=(globals stack heap large-block block-and-global mapping map-input empty-ranges discard
    arguments libc library open close redirect offset remove-input
    rewrite-input replace-input signals quick-exit close-all timer folder limit umask lock
    discard-much unmap protect thread many-threads exit-in-thread zeroes-and-global close-each
    shared-futex reopen-output)
FORKED=(move raise near-timer child exec write-proc)

# replay TARGET EXECUTOR DEED...: runs each deed as an input, leaving maps-EXECUTOR and log.
replay() {
    local target=$1 executor=$2 number=100 deed
    shift 2
    rm -rf in log "maps-$executor"
    mkdir in
    for deed in "$@"; do
        printf '%s' "$deed" >"in/$number"
        number=$((number + 1))
    done
    afl-showmap -i in -o "maps-$executor" -t 20000 --executor "$executor" --counters \
        -- "$target" @@ "$PWD/log" 2>said
    grep -q "Executor: $executor" said
}

states_seen() {
    cut -d' ' -f2- log | sort -u | wc -l
}

most_runs_in_one_process() {
    cut -d' ' -f1 log | sort | uniq -c | sort -n | awk 'END { print $1 }'
}

leaky() {
    compile_target leaky -lm -lpthread -ldl "$@"
}

@test "what a run changes is undone within one process" {
    for deed in "${UNDONE[@]}"; do
        echo "$deed"
        replay "$(leaky)" reset "$deed" "$deed" "$deed" "$deed" "$deed" "$deed"
        [[ $(states_seen) -eq 1 ]]
        [[ $(most_runs_in_one_process) -ge 4 ]]
    done
}

@test "what cannot be undone costs a fresh process" {
    for deed in "${FORKED[@]}"; do
        echo "$deed"
        replay "$(leaky)" reset "$deed" "$deed" "$deed"
        [[ $(states_seen) -eq 1 ]]
        [[ $(most_runs_in_one_process) -eq 1 ]]
    done
}

@test "an overflow of a large block cannot reach what reset restores from" {
    replay "$(leaky)" reset nothing overflow globals nothing overflow overflow globals nothing
    [[ $(states_seen) -eq 1 ]]
    grep -q "Crashes: 3" said
}

@test "a sanitizer's findings are neither lost nor invented" {
    RANDOM=1
    kinds=(heap stack global large after-free large-after-free double-free) deeds=() expected=
    for _ in {1..12}; do
        for kind in "${kinds[@]}"; do
            for _ in {1..5}; do deeds+=("0${kinds[RANDOM % ${#kinds[@]}]}") expected+="ok "; done
            if ((${#deeds[@]} < 84)); then deeds+=("1$kind") expected+="crash "; fi
        done
    done
    replay "$(AFL_USE_ASAN=1 compile_target memory_errors -O0)" reset "${deeds[@]}" ||
        { grep -q "ASan needs Linux 6.7" said && skip "the kernel is too old"; }
    [[ $(awk '/^[0-9]+ / { printf "%s ", $2 }' said) == "$expected" ]]

    # Neither a false alarm nor a check against fork may cost the worker its life.
    [[ $(most_runs_in_one_process) -ge 100 ]]
}

@test "a sanitizer's server maps all its pools only for reset, since they slow a fork" {
    cat >count.c <<'END'
#include <stdio.h>
int main(void) {
    int lines = 0;
    for (FILE *maps = fopen("/proc/self/maps", "r"); !feof(maps);) lines += getc(maps) == '\n';
    fprintf(fopen("lines", "w"), "%d", lines);
}
END
    AFL_USE_ASAN=1 afl-clang-fast count.c -o count
    make_seeds in a b
    run -0 afl-showmap -i in -o reset --executor reset -- ./count
    [[ $output != *"ASan needs Linux 6.7"* ]] || skip "the kernel is too old"
    with_pools=$(<lines)
    afl-showmap -i in -o fork --executor fork -- ./count
    (($(<lines) < with_pools - 40))
}

@test "the processor clock starts from zero in every run" {
    replay "$(leaky)" reset nothing spin nothing nothing
    [[ $(states_seen) -eq 1 ]]
}

@test "deeds in any order give the traces of fork" {
    RANDOM=1
    all=("${UNDONE[@]}" "${UNDONE[@]}" "${UNDONE[@]}" "${FORKED[@]}") deeds=()
    for _ in {1..120}; do deeds+=("${all[RANDOM % ${#all[@]}]}"); done
    for link in -pie -no-pie; do
        replay "$(leaky "$link")" reset "${deeds[@]}"
        [[ $(states_seen) -eq 1 ]]
        mapping=$(grep -om1 'next_mapping=[^ ]*' log)
        replay "$(leaky "$link")" fork "${deeds[@]}"
        grep -qF -- "$mapping " log
        diff -r maps-reset maps-fork
    done
}

@test "a static program is reset" {
    make_seeds in a b exit c d
    run -0 afl-showmap -i in -o maps -- "$(compile_target unruly -static)" @@
    [[ $output == *"Executor: reset"* ]]
}

@test "a program that reset would mislead moves to fork, with the reason" {
    make_seeds in a b c d e f
    run -0 afl-showmap -i in -o maps -- "$(compile_target reset_detector)" "$PWD/memory"
    [[ $output == *"reset gave other traces than fork"*"Executor: fork"* ]]
    [[ $(cksum maps/* | cut -d' ' -f1 | sort -u | wc -l) -eq 1 ]]
}

@test "threads that never wait still take turns, and may outlive main" {
    replay "$(leaky)" reset spinning-threads spinning-threads spinning-threads spinning-threads
    [[ $(states_seen) -eq 1 && $(most_runs_in_one_process) -ge 4 ]]
    [[ $(grep -c '^[0-9]* ok' said) -eq 4 ]]
    replay "$(leaky)" reset calling-threads calling-threads calling-threads
    [[ $(grep -c '^[0-9]* ok' said) -eq 3 ]]
    replay "$(leaky)" reset outlive-main outlive-main
    [[ $(states_seen) -eq 1 && $(grep -c '^[0-9]* ok' said) -eq 2 ]]
}

@test "threads can meet at a named pipe" {
    mkfifo pipe
    replay "$(leaky)" reset thread pipe-to-read thread thread pipe-to-write
    [[ $(grep -c '^[0-9]* ok' said) -eq 5 ]]
}

@test "a thread's crash is not lost to another thread that is about to exit" {
    replay "$(leaky)" reset answer-and-trap
    grep -q "Crashes: 1" said
    replay "$(leaky)" reset answer-and-abort
    grep -q "Crashes: 1" said
}

@test "threads from before main cost no executor, whether runs need them or lack them" {
    make_seeds in a b X c d
    run afl-showmap -i in -o maps -- "$(compile_target early_thread -pthread)"
    [[ $output == *"Executor: reset"* && $output == *"Crashes: 1"* ]]
    AFL_DEFER_FORKSRV=1 run -0 afl-showmap -i in -o maps \
        -- "$(compile_target early_thread -pthread -DDEFERRED -DIDLE)"
    [[ $output == *"runs lack them"*"Executor: reset"* ]]
}

@test "a program whose every run is released moves to fork, with the call and its line" {
    mkdir in
    for cause in "child clone fork()" "near-timer alarm alarm(15)" "move mremap mremap("; do
        read -r deed call code <<<"$cause"
        for number in {1..150}; do printf '%s' "$deed" >"in/$number"; done
        line=$(grep -nF "$code" "$TARGETS/leaky.c" | cut -d: -f1)
        run -0 afl-showmap -i in -o maps -t 20000 -- "$(leaky -g -O0)" @@ "$PWD/log"
        [[ $output == *"most runs "*"($call, at leaky.c:$line)"*"Executor: fork"* ]]
    done
}

@test "reset's buffers do not kill a program that replaces its streams" {
    make_seeds in seed
    for habit in no-stderr full-stdout; do
        afl-fuzz -i in -o "$habit" -s 1 -E 50 --executor reset -- "$(compile_target fickle)" "$habit"
        [[ $(stat_of "$habit" total_crashes) -eq 0 ]]
    done
}
