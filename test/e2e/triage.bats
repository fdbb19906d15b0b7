#!/usr/bin/env bats
# afl-triage, and what a campaign does so that one recursion does not bury the rest.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    plain=$(compile_target triage_bugs -O1)
}

# crashes FOLDER TEXT...
crashes() {
    write_numbered "$1/crashes" 'id:00000#,sig:11' "${@:2}"
}

repeated() {
    python3 -c 'import sys; print(sys.argv[1] * int(sys.argv[2]))' "$@"
}

kinds() {
    json '" ".join(sorted(bug["kind"] + ":" + str(bug["count"]) for bug in j["bugs"]))'
}

@test "overflows of one cycle are one bug, and so are the ways to a fault through it" {
    crashes out "$(repeated '(' 3000)" "$(repeated '{' 3000)" "$(repeated '[1{a(' 1000)" \
        '!null' '((!null' '{[{ !null' '!abort' '!assert'
    for program in "$plain" "$(TARGET_CC=clang compile_target triage_bugs -O1 -g)" \
        "$(AFL_USE_ASAN=1 compile_target triage_bugs -O1)"; do
        afl-triage --json --minimise 0 out -- "$program" @@ >bugs.json
        [[ $(kinds <bugs.json) == "abort:1 assertion-failure:1 segmentation-fault:3 stack-overflow:3" ]]
    done
    [[ $(json '[b["cycle"] for b in j["bugs"] if b["cycle"]]' <bugs.json) == \
        "[['parse_group', 'parse_item', 'parse_list']]" ]]
    line=$(grep -n 'the line of the fault' "$TARGETS/triage_bugs.c" | cut -d: -f1)
    [[ $(json '[(b["function"], b["line"]) for b in j["bugs"]]' <bugs.json) == *"('read_null', $line)"* ]]
}

@test "a sanitizer build is tried first, and its own frames are not blamed" {
    crashes out '!heap' '!abort'
    for compiler in afl-clang-fast gcc; do
        asan=$(TARGET_CC=$compiler compile_target triage_bugs -O1 -g -fsanitize=address)
        run -3 afl-triage -w "$asan" out --minimise 0 --fail-on-crash -- "$plain" @@
        [[ $output == *"heap-buffer-overflow (WRITE of size 5) in overflow_heap at triage_bugs.c:"* ]]
        [[ $output == *"2 crash files: 2 bugs."* ]]
    done
}

@test "the minimised input gives the same bug by its command, whatever the folder is called" {
    crashes "it's \$out" 'some words ((1 + 2 !null and more !abort'
    afl-triage --json "it's \$out" -- "$plain" >bugs.json
    [[ $(cat "$(json 'j["bugs"][0]["input"]' <bugs.json)") == '!null' ]]
    run -139 bash -c "$(json 'j["bugs"][0]["command"]' <bugs.json)"
}

@test "a minimised overflow has a margin, even if the fuzzer's own had none" {
    for levels in 2100 9000; do
        crashes "out$levels" "$(repeated '(' "$levels")"
        afl-triage --json --minimise 2 "out$levels" -- "$plain" @@ >bugs.json
        run -139 bash -c "ulimit -s 10000; $(json 'j["bugs"][0]["command"]' <bugs.json)"
    done
    (($(json 'j["bugs"][0]["input_size"]' <bugs.json) < 9000))
}

@test "an overflow on a thread has its cycle too" {
    crashes out "$(repeated '(' 3000)"
    [[ $(afl-triage --json --minimise 0 out -- "$plain" @@ thread | kinds) == stack-overflow:1 ]]
}

@test "a sync folder is taken whole, and what does not crash again is listed apart" {
    crashes out/one '!abort' harmless
    crashes out/two '(!abort'
    touch -d '2020-01-02 03:04:05 UTC' out/two/crashes/*
    afl-triage --json --minimise 0 out -- "$plain" @@ >bugs.json
    [[ $(kinds <bugs.json) == abort:2 ]]
    [[ $(json 'j["bugs"][0]["first_found"]' <bugs.json) == 2020-01-02T03:04:05Z ]]
    [[ $(json 'j["not_repeated"][0]["file"]' <bugs.json) == "$PWD/out/one/crashes/id:000001,sig:11" ]]
}

@test "the program is the recorded one, from any folder, for AFL++ and AFL 2.57b too" {
    cp "$plain" program
    make_seeds in a '!abort'
    afl-fuzz -i in -o ours -s 1 -E 20 -f given.txt -- ./program given.txt
    [[ $(cd / && afl-triage --json "$OLDPWD/ours" | kinds) == abort:* ]]

    crashes classic '!abort'
    echo 'command_line      : afl-fuzz -i in -o classic -- ./program @@' >classic/fuzzer_stats
    [[ $(afl-triage --json classic | kinds) == abort:1 ]]

    require_aflpp
    aflpp afl-cc -O1 "$TARGETS/triage_bugs.c" -o theirs
    make_seeds good a
    aflpp afl-fuzz -i good -o aflpp -E 100 -- ./theirs @@
    crashes aflpp/default '!null'
    [[ $(afl-triage --json aflpp | kinds) == segmentation-fault:1 ]]
}

@test "a folder without a campaign or a program is explained, and one without crashes is no error" {
    mkdir -p empty quiet/queue
    run -1 afl-triage empty
    [[ $output == *"No campaign found"* ]]
    [[ $(afl-triage --json quiet | json 'j["bugs"]') == "[]" ]]
    crashes out '!abort'
    run -1 afl-triage out
    [[ $output == *"-- ./program @@"* ]]
}

@test "a campaign saves few files for a recursion, and still finds the other bugs" {
    make_seeds in "(1 [2 {3)))" "!x"
    afl-fuzz -i in -o out -s 1 -E 40000 -- "$plain" @@
    afl-triage --json --minimise 0 out >bugs.json
    [[ $(kinds <bugs.json) =~ ^abort:.*assertion-failure:.*segmentation-fault:.*stack-overflow:[1-8]$ ]]
}

@test "a crash that needs an earlier input is saved with it, and afl-replay repeats the pair" {
    harness=$(compile_target stages_history -fsanitize=fuzzer)
    make_seeds in x
    afl-fuzz -i in -o out -s 1 -E 20000 -- "$harness"
    cd out/unconfirmed/study-000000
    grep 'crashed again' README.txt
    [[ $(head -qc1 inputs/*) == AB ]]
    run -3 afl-replay --executor persistent -i inputs -- "$harness"
    run -0 afl-replay -i inputs -- "$harness"
}

@test "namesakes in two files, and two calls of one die(), are different bugs" {
    for name in json xml; do
        echo "static int parse(int n) { return parse(n + 1) + 1; } int $name(void) { return parse(0); }" >$name.c
    done
    cat >main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int json(void), xml(void);
static void die(void) { abort(); }
int main(void) {
    int c = getchar();
    if (c == 'a') die();
    if (c == 'b') die();
    return c == 'j' ? json() : xml();
}
END
    clang -g main.c json.c xml.c -o program
    crashes out a b j x a
    [[ $(afl-triage --json --minimise 0 out -- ./program | kinds) == \
        "abort:1 abort:2 stack-overflow:1 stack-overflow:1" ]]
}

@test "the campaign's variables, exit code and each instance's program are used again" {
    echo 'int main(void) { return getchar() != 120 ? 0 : getenv("MODE") ? STATUS : 0; }' >main.c
    make_seeds in a x
    flags=(-include stdio.h -include stdlib.h main.c)
    afl-clang-fast "${flags[@]}" -DSTATUS=7 -o one
    afl-clang-fast "${flags[@]}" -D'STATUS=(abort(),0)' -o two
    for name in one two; do
        AFL_TARGET_ENV="MODE='a b'" AFL_CRASH_EXITCODE=7 afl-fuzz -i in -o out -S $name -E 3 -- ./$name
    done
    echo y >out/two/crashes/id:000009
    afl-triage --json --minimise 0 out >bugs.json
    run -7 bash -c "$(json 'j["bugs"][0]["command"]' <bugs.json)"
    [[ $(json 'j["not_repeated"][0]["reason"]' <bugs.json) == "ran to its end" ]]
    run -0 afl-triage --minimise 0 out
    [[ $output == *"through $PWD/one"*"through $PWD/two"* ]]
}
