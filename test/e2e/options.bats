#!/usr/bin/env bats
# What a user types to afl-fuzz, and what it prints. test_settings.c has each value's rules.

load helpers

setup() {
    enter_scratch_folder
    make_seeds in "hello"
    driver=$(compile_target consumers_driver)
}

# in_terminal COLUMNS ROWS [OPTION...]: a short campaign, with what the terminal got in ./typescript.
in_terminal() {
    local size="stty cols $1 rows $2" command
    shift 2
    printf -v command '%q ' afl-fuzz -i in -o out -s 1 -E 5000 "$@" -- "$driver"
    SHELL=$BASH TERM=xterm script -qec "$size; unset AFL_NO_UI; $command" /dev/null \
        </dev/null >typescript
}

@test "the version is one line, however it is asked for" {
    for command in "afl-fuzz -V" "afl-fuzz --version" "afl-mobfuzz -V -i in"; do
        run $command
        [[ $status == 0 && ${#lines[@]} == 1 && $output == "afl-fuzz 2.57b "* ]]
    done
}

@test "--help succeeds within 80 columns, and no arguments at all fail with the same text" {
    afl-fuzz --help >help.txt
    [[ $(wc -L <help.txt) -le 80 ]]
    run afl-fuzz
    [[ $status == 1 && $output == "$(<help.txt)"*"PROGRAM ABORT : "* ]]
}

@test "the manual has every option and variable that --help has" {
    names=$(afl-fuzz --help | grep -Eo '^  -[-a-zA-Z]+|\b(AFL|MOBFUZZ)_[A-Z_]+')
    (($(wc -l <<<"$names") > 60))
    for name in $names; do
        grep -Eq -- "\`${name}[\` =]" "$ROOT/docs/usage.md" || { echo "$name" && false; }
    done
}

@test "the manual has every key of fuzzer_stats and every column of rounds.csv" {
    afl-fuzz -i in -o out -E 100 -- "$driver"
    for name in $(cut -d' ' -f1 out/fuzzer_stats) $(head -n 1 out/rounds.csv | tr , ' '); do
        grep -q "\`$name\`" "$ROOT/docs/statistics.md" || { echo "$name" && false; }
    done
}

@test "a bad option fails on standard output with its cause and remedy, and creates nothing" {
    status=0
    afl-fuzz -i in -o out --polcy paper -- "$driver" >stdout 2>stderr || status=$?
    [[ $status == 1 && ! -s stderr && ! -e out ]]
    [[ $(<stdout) == "afl-fuzz 2.57b"*"PROGRAM ABORT : "*"--polcy"*"try:"*"--policy" ]]
}

@test "an unchanged script is steered by MOBFUZZ_ variables, and its own options win" {
    MOBFUZZ_POLICY=uniform MOBFUZZ_OBJECTIVES=stack,cmp MOBFUZZ_EXECUTOR=exec \
        afl-fuzz -i in -o out --executor fork -E 100 -- "$driver"
    [[ $(stat_of out policy) == uniform && $(stat_of out objectives) == stack+cmp ]]
    [[ $(stat_of out executor) == fork ]]
}

@test "a mistyped variable gets a suggestion, and the campaign runs" {
    AFL_SKIP_CPU_FREQ=1 AFL_USE_ASAN=1 run afl-fuzz -i in -o out -E 100 -- "$driver"
    [[ $status == 0 && $output == *"Did you mean AFL_SKIP_CPUFREQ?"* && $output != *AFL_USE_ASAN* ]]
}

@test "the target runs on the core that -b names" {
    core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    unset AFL_NO_AFFINITY
    AFL_SKIP_BIN_CHECK=1 afl-fuzz -n -i in -o out -b "$core" -E 12 -- \
        sh -c 'grep Cpus_allowed_list /proc/self/status >allowed'
    [[ $(cut -f2 allowed) == "$core" ]]
}

@test "a core that does not exist is no obstacle" {
    unset AFL_NO_AFFINITY
    run afl-fuzz -i in -o out -b 99999 -E 100 -- "$driver"
    [[ $status == 0 && $output == *"WARNING: -b 99999"* ]]
}

@test "without a terminal there are a few plain lines and a summary" {
    unset AFL_NO_UI
    run afl-fuzz -i in -o out -s 1 -E 20000 -- "$driver"
    [[ $status == 0 && ${#lines[@]} -lt 30 && $output != *$'\e'* ]]
    [[ $output == *"Stopped after"*"20,000 runs"*" in out/crashes"* ]]
}

@test "a terminal gets the screen, then the warnings again, with its cursor showing" {
    AFL_MISTAKE=1 LC_ALL=C.UTF-8 in_terminal 80 25
    text=$(<typescript)
    [[ $text == *"┌"*Objectives*executor*persistent*"┘"* ]]
    [[ ${text##*┘} == *$'\e[?25h'*"WARNING: AFL_MISTAKE"*"Stopped after"* ]]
    [[ ${text##*$'\e[?25'} == h* ]]
}

@test "the screen heeds NO_COLOR and an ASCII locale, and a banner cannot send it escapes" {
    NO_COLOR=1 LC_ALL=C in_terminal 80 25 -T $'caf\xc3\xa9\e]0;title\a'
    grep -Fq 'caf??]0;title?' typescript
    [[ $(LC_ALL=C grep -cP '[\x80-\xff]|\e\[[0-9;]*m' typescript) == 0 ]]
}
