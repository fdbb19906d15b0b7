#!/usr/bin/env bats
# What afl-fuzz does with its seeds, good and bad.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

@test "a crashing seed is saved as a crash and skipped, in words that scripts match" {
    make_seeds in BUG fine
    run -0 fuzz abort 100
    [[ $output == *"Test case 'id:000000,orig:seed0' results in a crash"* ]]
    has_file 'out/crashes/id:000000,sig:06,orig:seed0'
    [[ $(stat_of out execs_done) == 100 ]]
}

@test "a hanging seed is saved as a hang and skipped" {
    make_seeds in Z aaaa
    AFL_HANG_TMOUT=100 run -0 fuzz hang 20 -t 50+
    [[ $output == *"Test case 'id:000000,orig:seed0' results in a timeout"* ]]
    has_file 'out/hangs/id:000000,orig:seed0'
    [[ $(stat_of out exec_timeout) == 50 ]]
}

@test "AFL_EXIT_ON_SEED_ISSUES makes a bad seed fatal" {
    make_seeds in BUG fine
    AFL_EXIT_ON_SEED_ISSUES=1 run -1 fuzz abort 100
    [[ $output == *"PROGRAM ABORT : "*"results in a crash"* ]]
}

@test "a seed is made up when there is none, or none that is usable" {
    mkdir empty
    IN=empty run -0 fuzz branch 500
    [[ $output == *"made up"* && $(count_entries out/queue) -gt 1 ]]

    make_seeds in BUG
    OUT=second run -0 fuzz abort 100
    has_file 'second/queue/id:000001,orig:made-up*'
}

@test "a program that crashes on everything is a fatal error that shows its stderr" {
    run -1 fuzz broken 100
    [[ $output == *"PROGRAM ABORT : "*"program crashed with one of the test cases provided"* ]]
    [[ $output == *"this program is broken"* ]]
}

@test "-C without a crashing seed is a fatal error" {
    run -1 fuzz explore 100 -C
    [[ $output == *"PROGRAM ABORT : No test case crashes"* ]]
}

@test "a program that varies by itself has a stability under 100%" {
    make_seeds in one two three
    fuzz vary 100
    [[ $(stat_of out stability) != 100.00% && $(stat_of out variable_paths) -gt 0 ]]
    OUT=steady fuzz branch 100
    [[ $(stat_of steady stability) == 100.00% ]]
}

@test "trimming shortens the queue's copy to what matters, and leaves the user's seed alone" {
    make_seeds in "BU$(printf '%01000d' 0)"
    fuzz abort 600
    [[ $(wc -c <in/seed0) == 1002 ]]
    [[ $(<out/queue/id:000000,orig:seed0) == BU00 ]]
    AFL_DISABLE_TRIM=1 OUT=whole fuzz abort 600
    cmp in/seed0 whole/queue/id:000000,orig:seed0
}

@test "a program that ignores its input gets a warning" {
    run -0 fuzz none 51000
    [[ $output == *"No mutant has done anything new"* ]]
}
