#!/usr/bin/env bats
# --input argv

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    tool=$(compile_target argv_tool -O1 -D_GNU_SOURCE)
    export TMPDIR=$PWD
}

# says WORD...: what the tool prints when the input holds these, with no fuzzer there.
says() {
    printf '%s\0' "$@" | MOBFUZZ_INPUT=argv "$tool"
}

@test "the input's words follow the program's own, and leave standard input empty" {
    for program in "$tool" "$(compile_target argv_tool -O1 -D_GNU_SOURCE -static)"; do
        for case in ':' 'a b:[a b]' 'a\0:[a]' 'a\0\0-b:[a][][-b]' '\0:[]'; do
            printf %b "${case%:*}" >input
            run -0 --separate-stderr afl-showmap --input argv -o map -- "$program" own <input
            [[ $output == "[own]${case#*:}" ]]
        done
    done
}

@test "no file outside the scratch folder can be changed" {
    mkdir mine
    echo precious >mine/file
    before=$(stat -c '%a %s %h %y %z' mine mine/file)
    for option in overwrite remove truncate take link; do
        [[ $(says "--$option" "$PWD/mine/file") == *]no ]]
    done
    for name in "$PWD/mine/new" ../mine/new; do
        [[ $(says --create "$name" --mkdir "$name") == *]no*]no ]]
    done
    says --chmod "$PWD/mine/file" --touch "$PWD/mine/file"
    [[ $(stat -c '%a %s %h %y %z' mine mine/file) == "$before" ]]
    [[ $(says --socket any) == *]no ]]

    [[ $(says --read "$PWD/mine/file" --overwrite /dev/null) == *]yes*]yes ]]
    [[ $(says --mkdir new --create new/file --remove new/file) == *]yes*]yes*]yes ]]
    [[ $(MOBFUZZ_WRITABLE=mine says --create "$PWD/mine/new") == *]yes ]]
}

@test "a thread from a constructor gets the arguments, and the guards, under every executor" {
    threaded=$(compile_target argv_tool -O1 -D_GNU_SOURCE -DEARLY_THREAD -pthread)
    mkdir in
    for number in {1..8}; do printf '%s\0' --create "$PWD/escaped" "$number" >"in/$number"; done
    printf '%s\0' --mode boom >in/9
    for executor in exec fork reset; do
        run -3 afl-replay --input argv --executor $executor -i in -- "$threaded"
        [[ $output == *'9 inputs: 1 crash, 0 hangs'* && ! -e escaped ]]
    done
}

@test "every executor gives the same traces, and each run an empty folder" {
    RANDOM=1
    options=(--create --mkdir --remove --read --take --mode) values=(a a/b taken boom)
    mkdir in
    for number in {1..40}; do
        for _ in 1 2 3; do
            printf '%s\0' "${options[RANDOM % 6]}" "${values[RANDOM % 4]}"
        done >"in/$number"
    done
    for executor in exec fork reset; do
        afl-showmap --input argv --executor $executor -i in -o $executor -- "$tool" 2>log
        grep -q "Executor: $executor. Crashes: [1-9]" log
    done
    diff -r exec fork
    diff -r exec reset
    [[ ! -e a && ! -e taken ]]
}

@test "a campaign finds a bug that takes two arguments, and the tools repeat and shrink it" {
    mkdir in
    printf '%s\0' --create out.txt --mode fast >in/seed
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz --input argv -i in -o out -s 1 -E 20000 -- "$tool"
    [[ ! -e out.txt ]]
    afl-triage --json out >bugs.json
    [[ $(json 'j["bugs"][0]["function"]' <bugs.json) == obey ]]
    run -134 bash -c "$(json 'j["bugs"][0]["command"]' <bugs.json)"

    printf '%s\0' one --mode boom two >long
    afl-tmin --input argv -i long -o short -- "$tool"
    [[ $(tr '\0' ' ' <short) == '--mode boom' ]]
}

@test "a typed command line, and a relative path among the own arguments, get warnings" {
    make_seeds in '--mode fast'
    run -0 afl-fuzz --input argv -i in -o out -E 1 -- "$tool"
    [[ $output == *'is one argument'*"printf '%s\0'"* ]]
    touch data
    run -0 afl-showmap --input argv -o map -- "$tool" --read data </dev/null
    [[ $output == *'If the argument data names a file, give its absolute path'* ]]
}
