#!/usr/bin/env bats
# A campaign that could find nothing either works after all, or says why not.

bats_require_minimum_version 1.5.0
load helpers

# outcomes TARGET [ARGUMENT...]: prints how each input in ./in ended, on one line.
outcomes() {
    rm -rf maps
    afl-showmap -i in -o maps -t 5000 --counters -- "$@" 2>&1 | tee said |
        awk '/^seed/ { printf "%s ", $2 }'
}

@test "a loop that reads standard input through a stream gets each input whole, and no other" {
    make_seeds in "abcdie and more" "xyz" die "di" "e" "die again"
    for way in getchar fread rewind iterator; do
        echo "$way"
        [[ $(outcomes "$(compile_target loop_streams)" "$way") == "ok ok crash ok ok crash " ]]
        grep -q "Executor: persistent" said
    done
}

@test "a loop whose stream stays at its end moves to fork, with the remedy" {
    make_seeds in abc xyz die abc
    [[ $(outcomes "$(compile_target loop_streams)" cin) == "ok ok crash ok " ]]
    grep -q "std::cin.clear" said
}

@test "a loop whose own stream serves stale input moves to fork, where the bug is found" {
    make_seeds in "abc and more" "dig and more"
    for file in "" @@; do
        rm -rf out
        AFL_BENCH_UNTIL_CRASH=1 run -0 afl-fuzz -i in -o out -s 1 -E 20000 \
            -- "$(compile_target loop_streams -O0)" $file own
        [[ $output == *"open the stream in each turn"* && $(stat_of out executor) == fork ]]
        [[ $(count_entries out/crashes) -eq 1 ]]
    done
}

@test "a loop that leaves some inputs unread, or fills a cache, stays persistent" {
    make_seeds in abc xyz a abc x xyz
    for way in long-only cache; do
        [[ $(outcomes "$(compile_target loop_streams)" "$way") == "ok ok ok ok ok ok " ]]
        grep -q "Executor: persistent" said
    done
}

@test "a slow set-up is not repeated for a thread that no run needs" {
    make_seeds in a
    run -0 afl-fuzz -i in -o out -s 1 -E 300 \
        -- "$(compile_target early_thread -pthread -DDEFERRED -DIDLE -DSET_UP_MS=1200)"
    [[ $output == *"its runs lack them"* && $output != *"repeats its set-up"* ]]
    [[ $(stat_of out execs_done) -eq 300 && $(stat_of out saved_hangs) -eq 0 ]]
}

@test "a slow set-up is repeated, outside the timeout, if runs hang without its thread" {
    make_seeds in a X b
    for flags in -DDEFERRED "-DHARNESS -fsanitize=fuzzer"; do
        read -ra flags <<<"$flags"
        run -3 afl-replay -i in -t 300 \
            -- "$(compile_target early_thread -pthread -DSET_UP_MS=600 "${flags[@]}")"
        [[ $output == *"repeats its set-up"*"1 crash, 0 hangs"* ]]
    done
}

@test "a crash for lack of such a thread is no finding" {
    make_seeds in a
    run -0 afl-fuzz -i in -o out -s 1 -E 5 -t 5000 \
        -- "$(compile_target early_thread -pthread -DDEFERRED -DIMPATIENT -DSET_UP_MS=50)"
    [[ $output == *"repeats its set-up"* && $(stat_of out total_crashes) -eq 0 ]]
}

@test "a thread that is older than the fork server is there in every run" {
    make_seeds in a b X c d
    for flags in -DPLAIN -DDEFERRED "-DHARNESS -fsanitize=fuzzer"; do
        echo "$flags"
        read -ra flags <<<"$flags"
        [[ $(outcomes "$(compile_target early_thread -pthread "${flags[@]}")") == "ok ok crash ok ok " ]]
        grep -q "starts threads before its fork server" said
    done
}

@test "where such a thread cannot be had, the warning gives the remedy" {
    require_aflpp
    make_seeds in a
    aflpp afl-cc "$TARGETS/early_thread.c" -DDEFERRED -pthread -o theirs
    run afl-showmap -i in -o maps -t 100 -- ./theirs
    [[ $output == *"its runs lack them"*"--executor exec"* ]]
}

@test "a campaign in which most runs time out says so, and another does not" {
    make_seeds in seed
    run -0 afl-fuzz -i in -o out -s 1 -E 60 -t 20 -- "$(compile_target fickle)" stuck
    [[ $output == *"Most runs time out"*"raise -t"* ]]
    run -0 afl-fuzz -i in -o other -s 1 -E 600 -- "$(compile_target fickle)" lock
    [[ $output != *"Most runs time out"* ]]
}

@test "a campaign whose coverage ignores the input says so, and another does not" {
    make_seeds in seed
    run -0 afl-fuzz -i in -o out -s 1 -E 600 -- "$(compile_target fickle)" deaf
    [[ $output == *"coverage does not depend on the input"*"@@"* && $output != *"--executor"* ]]
    run -0 afl-fuzz -i in -o loop -s 1 -E 600 -- "$(compile_target fickle -DPERSISTENT)" deaf
    [[ $output == *"coverage does not depend on the input"*"--executor fork"* ]]
    run -0 afl-fuzz -i in -o other -s 1 -E 600 -- "$(compile_target stages_bugs)" branch @@
    [[ $output != *"does not depend on the input"* ]]
}
