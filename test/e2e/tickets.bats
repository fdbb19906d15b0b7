#!/usr/bin/env bats
# What afl-triage makes of each sort of bug: its group, its id, its folder and its SARIF.
# shellcheck disable=SC2016 # the backticks are Markdown's

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    plain=$(compile_target triage_kinds -O2 -fno-optimize-sibling-calls)
}

# findings FOLDER TEXT...
findings() {
    write_numbered "$1" 'id:00000#' "${@:2}"
    mkdir -p "$1/../queue"
}

# line_of COMMENT
line_of() {
    grep -n "/\* $1 \*/" "$TARGETS/triage_kinds.c" | cut -d: -f1
}

# places [OPTION...] -- PROGRAM: prints KIND:LINE:COUNT for each bug, by line, and leaves bugs.json.
places() {
    afl-triage --json --minimise 0 out "$@" >bugs.json
    json '" ".join("%(kind)s:%(line)d:%(count)d" % b
        for b in sorted(j["bugs"] + j["hangs"], key=lambda b: b["line"]))' <bugs.json
}

first() {
    json "(j['bugs'] + j['hangs'])[0]['$1']" <bugs.json
}

@test "two bugs behind one helper are two, and one behind a null tail call is one" {
    findings out/crashes a b bb
    [[ $(places -- "$(compile_target triage_kinds -O0)") == \
        "abort:$(line_of 'first giving up'):1 abort:$(line_of 'second giving up'):2" ]]

    findings out/crashes c7 c8 d e f
    for compiler in afl-clang-fast gcc; do
        asan=$(TARGET_CC=$compiler compile_target triage_kinds -O2 -g -fsanitize=address)
        run -0 afl-triage --minimise 0 out -- "$asan"
        [[ $output == *"5 crash files: 3 bugs."* && $output == *"segmentation-fault in dispatch "* ]]
        for read in 'first bad read' 'second bad read'; do
            [[ $output == *", called from crash at triage_kinds.c:$(line_of "$read")"* ]]
        done
        [[ -z $(sed -n 's/.*#[0-9]* //p' <<<"$output" | uniq -d) ]]
    done
}

@test "a bug's folder has all that a maintainer needs, under either compiler" {
    findings out/crashes 'use after free'
    for compiler in afl-clang-fast gcc; do
        asan=$(TARGET_CC=$compiler compile_target triage_kinds -O2 -g -fsanitize=address)
        afl-triage --json out -- "$asan" >bugs.json
        folder=$(first folder)
        [[ $(cat "$folder/input") == u ]]
        run -1 "$folder/repeat.sh"
        [[ $output == *heap-use-after-free* ]]
        for file in ticket.md report.txt; do
            tr '\n' ' ' <"$folder/$file" |
                grep 'freed by.* in drop_block .* in main .*allocated by.* in new_block '
        done
        grep "^> *$(line_of 'the use after free') .*block\[1\]" "$folder/ticket.md"
        grep "SHA-256 *$(sha256sum <"$asan" | cut -d' ' -f1)" "$folder/ticket.md"
        run -1 bash -c "$(sed -n '/^```sh$/,/^```$/{/```/!p}' "$folder/ticket.md")"
        [[ $output == *heap-use-after-free* ]]
    done
    [[ $(afl-replay --json -i out/tickets -- "$plain" | json 'j["inputs"]') == 1 ]]
}

@test "an assertion, an exception and GCC's UBSan beside ASan are told in their own words" {
    findings out/crashes g
    afl-triage --json --minimise 0 out -- "$plain" >bugs.json
    [[ $(first message) == "Assertion \`*input != 'g'' failed." ]]

    echo 'struct refusal {}; int main() { throw refusal(); }' >throw.cc
    clang++ -g throw.cc -o throws
    afl-triage --minimise 0 out -- ./throws | grep 'uncaught-exception (refusal) in main'

    echo 'int main(int count, char **words) { return 0x7fffffff + count > 0 ? count << 31 : !words; }' >ub.c
    gcc -g -fsanitize=address,undefined ub.c -o ub
    afl-triage --json --minimise 0 out -- ./ub >bugs.json
    [[ $(first function) == main && $(first message) == *"cannot be represented"* ]]
}

@test "a fatal signal keeps its place under every sanitizer, and ASan adds its report" {
    echo 'int main(void) { return *(volatile int *)8; }' >wild.c
    findings out/crashes x
    for sanitizer in thread memory undefined address; do
        clang -g -fsanitize=$sanitizer wild.c
        [[ $(places -- ./a.out) == segmentation-fault:1:1 ]]
    done
    grep 'caused by a READ' "$(first folder)/report.txt"
}

@test "the command repeats a bug in a harness that AFL++ has built" {
    require_aflpp
    echo 'int LLVMFuzzerTestOneInput(char *data, long size) { if (size) __builtin_abort(); return 0; }' >harness.c
    aflpp afl-cc -g -fsanitize=fuzzer harness.c -o harness
    findings out/crashes x
    afl-triage --json --minimise 0 out -- ./harness >bugs.json
    run -134 bash -c "$(first command)"
}

@test "a program's words stay text in the ticket and in SARIF, which names files from the checkout" {
    mkdir 'a b' && cp "$TARGETS/triage_kinds.c" 'a b/#1.c'
    clang -g 'a b/#1.c' -o program
    findings out/crashes a
    afl-triage --json --sarif bugs.sarif out -- ./program >bugs.json
    ticket=$(first folder)/ticket.md
    grep -Fx '```` first ``` <b>{0}[a](b)?[2J ````' "$ticket"
    [[ $(grep -Fx -B1 'first ``` <b>{0}[a](b)?[2J' "$ticket" | head -1) == '````' ]]
    run ! grep $'\033' "$ticket"

    result() { json "j['runs'][0]['results'][0]$1" <bugs.sarif; }
    [[ $(result "['message']['text']") == *'<b>{{0}}[a] (b)'* ]]
    [[ $(result "['partialFingerprints']['bugId/v1']") == "$(first id)" ]]
    [[ $(result "['locations'][0]['physicalLocation']") == \
        *"'a%20b/%231.c', 'uriBaseId': 'SRCROOT'"*"'startLine': $(line_of 'first giving up')}"* ]]
    run -1 afl-triage --json --sarif - out -- ./program
    run -1 afl-triage --sarif missing/bugs.sarif out -- ./program
    [[ $output != *Running* ]]
}

@test "an id outlasts edits, folders, compilers and campaigns, and only a new bug fails CI" {
    findings old/crashes a g e
    afl-triage --minimise 0 --tickets known old -- "$(compile_target triage_kinds -O0)"

    # Lines are added above, one bug is fixed and the line of another is edited.
    sed -e 's/^APART static void crash/\n\n&/; s/^    char \*block = .*/&\n    sink = 0;/' \
        -e "/assert(/d; s/    handler();/    (*handler)();/" "$TARGETS/triage_kinds.c" >triage_kinds.c
    gcc -g triage_kinds.c -o program
    findings out/crashes another
    afl-triage --json --minimise 0 out -- ./program >bugs.json
    [[ -d known/$(first id) ]]

    afl-triage --json --known known --fail-on-new out -- ./program >bugs.json
    [[ $(json 'sorted(b["id"] for b in j["bugs"] + j["fixed"])' <bugs.json) == \
        "$(json 'sorted(__import__("os").listdir("known"))' <bugs.json)" ]]
    [[ $(cat "$(json 'j["fixed"][0]["input"]' <bugs.json)") == g ]]

    findings out/crashes another b
    run -3 afl-triage --minimise 0 --known known --fail-on-new out -- ./program
    [[ $output == *"1 new, 2 known, 1 fixed."* ]]
    run -1 afl-triage --known nowhere out -- ./program
    [[ $output == *"an empty folder"* ]]
}

@test "a bug that takes a sanitizer is not called fixed without one" {
    findings out/crashes u
    afl-triage --minimise 0 out -- "$(compile_target triage_kinds -O2 -g -fsanitize=address)"
    run -0 afl-triage --known out/tickets out -- "$plain"
    [[ $output == *"Only a sanitizer build can tell"*"0 fixed."* ]]
}

@test "a leak is followed by the campaign's options, and not called fixed without them" {
    asan=$(compile_target triage_kinds -O2 -g -fsanitize=address)
    make_seeds in x l1
    ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=1 afl-fuzz -i in -o out -E 3 -- "$asan"
    run -3 afl-triage --minimise 0 --fail-on-crash out
    run -0 afl-triage --known out/tickets out -- "$asan"
    [[ $output == *"leak checks on"*"0 fixed."* ]]
}

@test "two handlers on one line are two bugs, and a known one is known by its function and family" {
    build() {
        printf '%s\n' '#include <stdio.h>' '#include <stdlib.h>' 'int *p, n;' "void a(int c) { $1 }" \
            'void b(int c) { p[1] = c; }' 'void (*ops[])(int) = { b, a };' \
            'int main(void) { int c = getchar(); ops[c & 1](c); }' >ops.c
        clang -g ops.c
    }
    build '*p = c;'
    findings out/crashes a b
    afl-triage --minimise 0 --tickets known out -- ./a.out | grep '2 bugs'
    build 'n++; n++; n++; n++; n++; n++; *p = c;'
    afl-triage --known known --fail-on-new out -- ./a.out | grep '0 new, 2 known, 0 fixed'
    build 'if (c) abort();'
    run -3 afl-triage --minimise 0 --known known --fail-on-new out -- ./a.out
    [[ $output == *"1 new, 1 known, 1 fixed"* ]]
}

@test "--fail-on-new passes no file that it has not judged" {
    findings out/crashes 's!'
    run -4 afl-triage -t 50 --minimise 0 --fail-on-new out -- "$plain"
    mv out/crashes out/hangs
    run -1 afl-triage --fail-on-new out -- ./nothing
}

@test "hangs are grouped by the loop that spins or the call that waits, on any thread" {
    findings out/hangs 's!' 's !' 's?' t w harmless
    [[ $(places -t 100 -- "$plain") == "endless-loop:$(line_of 'first loop'):2 \
endless-loop:$(line_of 'second loop'):1 endless-loop:$(line_of "the thread's loop"):1 \
endless-wait:$(line_of 'the deadlock'):1" ]]
    [[ $(json 'len(j["hangs_not_repeated"])' <bugs.json) == 1 ]]
    run -124 bash -c "$(first command)"
    [[ $(places --no-hangs -- "$plain") == "" ]]
}

@test "bugs/, the JSON's bugs, the last line and the status tell of crash files alone" {
    findings out/crashes a b bb
    findings out/hangs 's!' harmless
    program=$(compile_target triage_kinds -O0)
    run -3 afl-triage -t 50 --minimise 0 --fail-on-crash out -- "$program"
    [[ ${lines[-1]} == "3 crash files: 2 bugs." && $(grep -c '^Bug ' <<<"$output") == 2 ]]
    places -t 50 -- "$program"
    [[ $(json '[len(j[key]) for key in ("bugs", "not_repeated", "hangs")]' <bugs.json) == "[2, 0, 1]" ]]
    [[ $(json '"\n".join(sorted(b["input"] for b in j["bugs"]))' <bugs.json) == \
        "$(find "$PWD/out/bugs" -mindepth 1 | LC_ALL=C sort)" ]]
    [[ $(first command) == *"$(first input)"* && $(cat out/bugs/abort-*) == @(ab|ba) ]]

    rm out/crashes/*
    findings out/hangs a
    run -0 afl-triage -t 50 --minimise 0 --fail-on-crash out -- "$program"
    [[ $output == *"Hang 1: "*abort* ]]
    run -0 afl-triage --fail-on-crash out
    [[ $output == *"The hangs are not sorted"* ]]
}

@test "a file in bugs/ has the name that the first release gave it" {
    printf '%s\n' '#line 1 "/src/p.c"' 'void inner(int *p) { *p = 1; }' \
        'void outer(int *p) { inner(p); }' 'void deep(int n) { deep(n + 1); }' \
        'int main(void) { int c = getchar(); if (c == 97) outer(0); if (c == 98) abort(); deep(0); }' |
        clang -g -w -include stdio.h -include stdlib.h -xc - -o program
    findings out/crashes a b c
    afl-triage --minimise 0 out -- ./program
    [[ $(cd out/bugs && echo *) == \
        "abort-75b2809c segmentation-fault-344f82e0 stack-overflow-829f5a80" ]]
}

@test "a hang is minimised, and fails CI only if new ones are to" {
    findings out/hangs 'spin!'
    run -4 afl-triage -t 20 --fail-on-crash --fail-on-new out -- "$plain"
    [[ $(cat out/tickets/spin-*/input) == 's!' ]]
    afl-triage -t 20 --fail-on-crash --fail-on-new --known out/tickets out -- "$plain"

    for program in "$plain" "$(TARGET_CC=clang compile_target triage_kinds)"; do
        afl-tmin -H -t 100 -i out/hangs/id:000000 -o small -- "$program"
        [[ $(cat small) == 's!' ]]
    done
    echo a >crashing
    run -1 afl-tmin -H -i crashing -o small -- "$plain"
    [[ $output == *"does not hang"*crashed* ]]
}

@test "an input that ends at last is slow, not endless" {
    findings out/hangs z
    afl-triage --json --minimise 0 --fail-on-new out -- "$plain" >bugs.json
    [[ $(first kind) == slow-input && $(first function) == dawdle ]]
}

@test "each place that leaks or fills the memory is a bug" {
    findings out/crashes l12 l1
    asan=$(compile_target triage_kinds -O2 -g -fsanitize=address)
    ASAN_OPTIONS=detect_leaks=1 afl-triage --json out -- "$asan" >bugs.json
    [[ $(json 'sorted((open(b["input"]).read(), b["stack"][1]["line"], b["count"]) for b in j["bugs"])' \
        <bugs.json) == "[('l1', $(line_of 'first leak'), 2), ('l2', $(line_of 'second leak'), 1)]" ]]

    findings out/crashes m n nn
    [[ $(places --resident-limit 200 -- "$plain") == \
        "out-of-memory:$(line_of 'the hoarding'):1 out-of-memory:$(line_of 'the swelling'):2" ]]
}
