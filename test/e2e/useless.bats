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
    [[ $output == *"coverage does not depend on the input"*"@@"* ]]
    run -0 afl-fuzz -i in -o other -s 1 -E 600 -- "$(compile_target stages_bugs)" branch @@
    [[ $output != *"does not depend on the input"* ]]
}
