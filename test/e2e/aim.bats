#!/usr/bin/env bats
# --aim.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    program=$(compile_target aimed -O1)
    make_seeds in "0123456789abcdef"
}

# line COMMENT: the number of the line of aimed.c with that comment.
line() {
    grep -nF "/* $1 */" "$TARGETS/aimed.c" | cut -d: -f1
}

# attempt RUNS [OPTION...]
attempt() {
    afl-fuzz -i in -o "${OUT:-out}" -s "${SEED:-1}" -E "$@" -- "$program"
}

@test "work stays on the inputs that reach an aim, though another aim is always reached" {
    OUT=plain attempt 10000
    OUT=one attempt 10000 --aim weigh
    OUT=two attempt 10000 --aim weigh --aim main
    usual=$(stat_of plain total_crashes)
    (($(stat_of one total_crashes) > 3 * usual + 30 && $(stat_of two total_crashes) > 2 * usual + 30))
    [[ $(stat_of one objectives) == speed+stack+cmp+aim ]]
}

@test "the statistics, the summary and the last lines say which aims were never reached" {
    run -0 attempt 3000 --summary summary.json --aim weigh --aim "targets/aimed.c:$(line never)" \
        --aim "aimed.c:$(line 'no code'):7"
    [[ $output == *"Aims reached: 2 of 3."*"Never reached: targets/aimed.c:$(line never)" ]]
    [[ $(stat_of out aims_total) == 3 && $(stat_of out aims_reached) == 2 ]]
    [[ $(json 'j["aims_missed"]' <summary.json) == "['targets/aimed.c:$(line never)']" ]]
    grep -x "reached aimed.c:$(line always)" out/aims.txt

    afl-fuzz -i - -o out -E 500 -- "$program"
    [[ ! -e out/aims.txt && $(stat_of out aims_total) == 0 ]]
}

@test "a diff aims at its lines with code, also from a pipe and with -j" {
    mkdir a b
    cp "$TARGETS/aimed.c" b
    sed '1d; /rare/d; /never/s/abort/exit/' b/aimed.c >a/aimed.c
    echo news >b/README
    attempt 3000 -j 2 --summary summary.json --aim <(diff -ruN a b | sed 's/$/\r/')
    [[ $(json 'j["aims_total"], j["aims_missed"]' <summary.json) == "(2, ['aimed.c:$(line never)'])" ]]
}

@test "a diff that changes no code is a warning, and a file that is no diff an error" {
    : >empty.diff
    run -0 attempt 100 --aim empty.diff
    [[ $output == *"nothing to aim at"* && $(stat_of out objectives) == speed+stack+cmp ]]
    run -1 attempt 100 --aim "$TARGETS/aimed.c"
    [[ $output == *"not a unified diff"* ]]
    run -1 attempt 100 --objectives aim
    [[ $output == *"add --aim"* ]]
}

@test "a name that matches nothing is an error with the nearest ones, and clears nothing" {
    attempt 100
    run -1 attempt 100 --aim wiegh
    [[ $output == *"no instrumented function 'wiegh'"*"nearest names are weigh, main"* ]]
    run -1 attempt 100 --aim amied.c:12
    [[ $output == *"nearest names are $TARGETS/aimed.c"* ]]
    run -1 attempt 100 --aim aimed.c:900
    [[ $output == *"nearest line with code is"* ]]
    [[ $(stat_of out execs_done) == 100 ]]
}

@test "a C++ function is named with or without its scopes, and reached through its vtable" {
    cat >shapes.cc <<'END'
#include <cstdio>
namespace art {
struct Shape { virtual void draw() { puts("shape"); } };
template <int N> struct Star : Shape { void draw() override { printf("%d", N); } };
}
int main(int n, char **) { (n > 1 ? new art::Star<5> : new art::Shape)->draw(); }
END
    afl-clang-fast++ -O0 shapes.cc -o shapes
    program=./shapes
    attempt 20 --aim Star::draw
    grep -x 'missed Star::draw' out/aims.txt
    (($(stat_of out max_nearness) > 0))
    attempt 20 --aim Star::draw --aim art::Shape::draw --aim draw
    [[ $(stat_of out aims_reached) == 2 ]]
}

@test "exactly the lines that ran count as reached, in random programs" {
    for seed in 1 2 3; do
        python3 "$ROOT/test/e2e/random_program.py" $seed >random.c
        diff -u /dev/null random.c >all.diff || true
        for level in -O0 -O2; do
            afl-clang-fast $level random.c -o random
            afl-fuzz -i in -o out -E 20 --aim all.diff -- ./random
            grep -n '^MARK' random.c | cut -d: -f1 | sort >marked
            sed -n 's/^reached random.c://p' out/aims.txt | sort | comm -12 - marked >claimed
            ./random | sort | diff - claimed
            (($(wc -l <claimed) > 0 && $(wc -l <claimed) < $(wc -l <marked)))
        done
    done
}

@test "a line that crashes at once is not called unreached, by the campaign or by the blockers" {
    cat >null.c <<'END'
#include <stdio.h>
int *nowhere;
int main(void) {
    if (getchar() == 'X') {
        int value = *nowhere;
        if (value) puts("yes"); else perror("no");
    }
}
END
    afl-clang-fast -O0 null.c -o null
    program=./null
    attempt 3000 --aim null.c:5 --summary summary.json
    [[ $(json 'j["aims_missed"], j["aims_unsure"]' <summary.json) == "([], ['null.c:5'])" ]]
    afl-report --blockers out | grep 'null.c:4 .*unless a crash went that way'

    MOBFUZZ_ALL_BLOCKS=1 afl-clang-fast -O0 null.c -o null
    attempt 3000 --aim null.c:5
    [[ $(cat out/aims.txt) == 'reached null.c:5' ]]
}

@test "a range aims at each line, and with all blocks none counts that follows a call that exits" {
    printf '%s\n' '#include <stdlib.h>' 'void stop(int n) { if (n) exit(0); }' 'int main(int n) {' \
        'stop(n);' 'abort();' '}' >stops.c
    MOBFUZZ_ALL_BLOCKS=1 afl-clang-fast -O0 -w stops.c
    program=./a.out
    attempt 20 --aim stops.c:4-5
    printf '%s\n' 'reached stops.c:4' 'missed stops.c:5' | diff - out/aims.txt
}

@test "a file is told from its namesake, and one that gives no aim is named" {
    mkdir lib
    echo 'int f(void); int main(void) { return f(); }' >util.c
    printf '\nint f(void) { return 0; }\n' >lib/util.c
    afl-clang-fast -ffile-prefix-map="$PWD=." util.c lib/util.c -o both
    program=./both
    printf '+++ b/%s\n@@ -0,0 +1,2 @@\n+\n+\n' lib/util.c tests/util.c >change.diff
    run -0 attempt 50 --aim change.diff --aim util.c:1 --aim lib/util.c:2
    [[ $output == *"Not aiming at tests/util.c"* ]]
    printf 'reached %s\n' lib/util.c:2 util.c:1 | diff - out/aims.txt
}

@test "a diff's own lines tell its file from one whose path ends alike" {
    mkdir -p v a/long/way
    printf 'int f(void);\nint main(void) { return f(); }\n' >main.c
    printf '/* from a vendor */\nint f(void) { return 0; }\n' >v/util.c
    printf '/* our own helpers */\nint g(void) { return 0; }\n' >a/long/way/util.c
    printf '%s\r\n' '+++ b/util.c' '@@ -1 +1,2 @@' ' /* our own helpers */' \
        '+int g(void) { return 0; }' >change.diff
    program=./a.out
    afl-clang-fast main.c v/util.c
    run -0 attempt 20 --aim change.diff
    [[ $output == *"Not aiming at util.c"* ]]

    afl-clang-fast main.c v/util.c a/long/way/util.c
    attempt 20 --aim change.diff
    [[ $(cat out/aims.txt) == 'missed util.c:2' ]]
}

@test "the mutants go to the few bytes of a long input that an aim depends on" {
    cat >deep.c <<'END'
#include <stdio.h>
unsigned char in[8000];
volatile int sink;
void scale(int factor) {
    if (factor > 1000) sink++;
    sink = 1000 / (factor % 251 % 16 - 7);
}
int main(void) {
    if (fread(in, 1, sizeof in, stdin) == sizeof in && in[0] == 'a') scale(in[5555] * 257 ^ 99);
}
END
    afl-clang-fast -O0 deep.c -o deep
    program=./deep
    head -c 8000 /dev/zero | tr '\0' a >in/long
    for seed in 1 2 3; do
        SEED=$seed OUT=aimed$seed attempt 1500 --aim scale
        SEED=$seed OUT=plain$seed attempt 1500
        (($(stat_of aimed$seed total_crashes) > 3 * $(stat_of plain$seed total_crashes) + 5))
    done
    [[ $(stat_of plain1 stage_execs) == *aim=0* ]]
}
