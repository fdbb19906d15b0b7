#!/usr/bin/env bats
# The program's arguments and variables, on their way from a campaign into afl-triage.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    cp "$(compile_target host)" program
    make_seeds in a
}

# triage_repeats ARGUMENT...: both afl-triage and the command that it prints pass on just these.
triage_repeats() {
    printf '[%s]\n' "$@" >expected
    write_numbered out/crashes 'id:00000#' X
    rm -f seen
    afl-triage --json out >bugs.json
    tail -n +2 seen | cmp - expected

    rm seen
    command=$(json 'j["bugs"][0]["command"]' <bugs.json)
    run -134 bash -c "$command"
    tail -n +2 seen | cmp - expected
    afl-triage out | grep -F -- "$command"
}

@test "any argument survives into triage and into the printed command" {
    words=($'two\nlines' $'\n' '' ' blanks ' $'\r\t\e[0m' $'\xff\'\\7' '\x41' 'é' 'a : b' $'end\n')
    afl-fuzz -i in -o out -s 1 -E 5 -- ./program "$PWD/seen" "${words[@]}"
    triage_repeats "${words[@]}"
}

@test "so does a newline in the program's name or in the working folder" {
    mkdir $'new\nfolder'
    mv program $'new\nfolder/pro\ngram'
    (cd $'new\nfolder' && afl-fuzz -i ../in -o ../out -s 1 -E 5 -- $'./pro\ngram' ../seen word)
    triage_repeats word
}

@test "a folder with version 1 of mobfuzz_setup opens, and its backslashes are plain text" {
    mkdir out 'a\x41'
    mv program 'a\x41'
    printf '%s\n' ./program ../seen '\x41' 'two words' >out/cmdline
    printf '%s : %s\n' version 1 working_folder "$PWD/a\\x41" output_folder "$PWD/out" \
        memory_limit 0 resident_limit 0 >out/mobfuzz_setup
    triage_repeats '\x41' 'two words'
}

@test "a cmdline that was edited after the campaign is obeyed" {
    afl-fuzz -i in -o out -s 1 -E 5 -- ./program seen before
    sed -i s/before/after/ out/cmdline
    triage_repeats after
}
