#!/usr/bin/env bats
# afl-report --blockers, and the flow graph that it reads.

bats_require_minimum_version 1.5.0
load helpers

# campaign PROGRAM [ARGUMENT...]: an output folder with three entries, a crash and no mutants.
campaign() {
    write_numbered out/queue 'id:00000#' 'abcdefgh<b>kiss' 'abcdefgh' 'bbbbbbbbbbbbbbbbbbbb'
    write_numbered out/crashes 'id:00000#' '!'
    printf '%s\n' "$@" >out/cmdline
}

# blocker COMMENT: prints the blocker in ./report at the line of blocked.c with that comment.
blocker() {
    local line
    line=$(grep -nF "/* $1 */" "$TARGETS/blocked.c" | cut -d: -f1)
    sed -n "/^[0-9]*\. .*blocked.c:$line in /,/Advice/p" report | tr -s ' ' | grep ''
}

@test "each kind of blocker is explained, whether optimised or not" {
    for level in -O0 -O2; do
        campaign "$(compile_target blocked $level)"
        afl-report --blockers --top 20 out | tee report

        blocker option | grep -E '^1\. .* in parse keeps 1[0-9] lines'
        blocker option | grep -F 'Condition if (is_verbose)'
        blocker option | grep -F 'Nearest always 0'
        blocker option | grep -F 'print_all, print_fields'
        blocker option | grep -E 'Influence None\. .* set at blocked.c:.* needs the option -v'
        blocker variable | grep -E 'Influence None\. .* variable "BLOCKED_TRACE"'
        blocker parameter | grep -E 'Influence None\. .* every call passes a constant'
        blocker checksum | grep -F 'Needs checksum() == 0x5eedf00d'
        blocker checksum | grep -F 'out/queue/id:000001 (3 entries get there)'
        blocker checksum | grep -E 'Influence Direct\. .* input: 4-7\.'
        blocker keyword | grep -F 'Nearest "<b>kiss" against "<b>key"'
        blocker state | grep -E 'Influence Indirect\. .* needs checksum\(\) == 0x5eedf00d'
        run ! blocker crash
        ! blocker 'same code' || blocker 'same code' | grep 'keeps 1 line '
    done
}

@test "following the advice removes the blocker" {
    campaign "$(compile_target blocked -O2)" -v -q
    afl-report --blockers --top 20 -o report out
    run ! blocker option
    blocker 'given option' | grep -F 'Fuzz without the option -q'
    [[ $(afl-report --blockers --top 2 out | grep -c Advice) == 2 ]]
}

@test "the graph spans a library, a wrapper script, --gc-sections and strip" {
    afl-clang-fast -O2 -shared -fPIC -Dmain=run "$TARGETS/blocked.c" -o libblocked.so
    echo 'int run(int, char **); int main(int n, char **v) { return run(n, v); }' >main.c
    afl-clang-fast main.c -Wl,--gc-sections "$PWD/libblocked.so" -o program
    strip libblocked.so program
    printf '#!/bin/sh\nexec ./program\n' >wrapper && chmod +x wrapper
    campaign ./wrapper
    AFL_SKIP_BIN_CHECK=1 afl-report --blockers out >report
    blocker option | grep -F 'Fuzz with the option -v'
}

@test "a build without a graph is refused, and the page is written without blockers" {
    objcopy -R .mobfuzz.graph "$(compile_target blocked -O2)" bare
    for program in ./bare "$(AFL_INST_RATIO=50 compile_target blocked -O2)"; do
        campaign "$program"
        run -1 afl-report --blockers out
        [[ $output == *"No flow graph"*"afl-clang-fast"* ]]
    done
    afl-report --minimise 0 out
    grep -F 'The blockers could not be found' out/report.html
}

@test "the page has the blockers over the source, which stays text" {
    sed 's/$/\r/' "$TARGETS/blocked.c" >'<i>.c'
    afl-clang-fast -O2 '<i>.c' -o program
    campaign ./program
    afl-report --minimise 0 out
    grep -F '1. &#60;i&#62;.c:' out/report.html
    grep -E 'class="branch">.*&#60;b&#62;key.*keyword \*/$' out/report.html
    grep -E 'class="missed">.*print_all\(input\);$' out/report.html
    grep -E 'class="reached">.*void parse|class="reached">.*input\[0\] ==' out/report.html
    run ! grep -F -e '<b>key' -e '<i>.c' out/report.html
}

@test "a check that exits in a helper keeps the code after its call" {
    cat >check.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
APART void expect(int a, int b) { if (a != b) exit(1); }
APART void expect_z(void) { expect(getchar(), 'z'); puts("so far"); }
APART void body(void) {
    puts("one");
    puts("two");
}
int main(void) {
    expect_z();
    body();
}
END
    for level in -O0 -O2; do
        afl-clang-fast $level check.c -o check
        campaign ./check
        afl-report --blockers out | tee report
        grep '^1\. check.c:4 in expect' report
        grep -w body report
    done
}
