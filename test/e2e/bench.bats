# The parts of the benchmark that need no download and no clock.

load helpers

@test "the benchmark's statistics and scheduling are right" {
    PYTHONPATH=$ROOT python3 -B -m unittest discover -s "$ROOT/test/bench"
}

@test "the benchmark names the targets that it knows when given another" {
    PYTHONPATH=$ROOT run python3 -B -m bench run --targets readelf,nonesuch
    [ "$status" -eq 2 ]
    [[ $output == *"'nonesuch' is not one of readelf, xmllint"* ]]
}

# A package as it is fetched, with both its patches applied. Inputs that start with A, B and C
# overflow a block, under the same top frames. The first patch stops A, and the second B.
make_package() {
    export BENCH_CACHE=$PWD/cache
    local source=$BENCH_CACHE/sources/tiny
    mkdir -p a "$source/debian/patches"
    echo '#define ROOM_FOR_B 1' >a/tiny.h
    printf 'tiny: tiny.o\n\t%s\n' "\$(CC) \$(CFLAGS) tiny.o -o tiny" >a/Makefile
    cat >a/tiny.c <<'END'
#include "tiny.h"
#include <stdio.h>
#include <stdlib.h>
static void fill(int room) { volatile char *block = malloc(room); block[4] = 1; }
int main(int argc, char **argv)
{
    int first = getc(fopen(argv[1], "r")), room = 8;
    if (first == 'A') room = 1;
    if (first == 'B') room = ROOM_FOR_B;
    if (first == 'C') room = 1;
    fill(room);
}
END
    printf fine >a/fine.sample
    printf C >a/crashing.sample
    cp -R a b
    sed -i "/'A'/d" b/tiny.c
    sed -i 's/1/8/' b/tiny.h
    diff -u a/tiny.c b/tiny.c >"$source/debian/patches/fix-a" || true
    diff -u a/tiny.h b/tiny.h >"$source/debian/patches/fix-b" || true
    printf '# a comment\nfix-a\nfix-b\n' >"$source/debian/patches/series"
    cp b/* "$source"
}

# A build of MobFuzz whose fuzzer "finds" its options after -s N, so that no test rests on luck.
make_binaries() {
    mkdir binaries
    cp "$BIN"/{afl-clang-fast,afl-clang-fast++,afl-llvm-pass.so,afl-llvm-rt*.o,libAFLDriver.a} binaries
    cat >binaries/afl-fuzz <<'END'
#!/bin/sh
mkdir -p out/crashes out/queue
shift 8
while [ "$1" != -- ]; do printf %s "$1" | tee "out/queue/id:$1" >"out/crashes/id:$1" && shift; done
printf '%s : %s\n' execs_done 100 executor reset nic_runs 1 nic_front 0 stage_ms 'havoc=1 nic=1' \
    stage_execs 'havoc=75 nic=25' stage_finds 'havoc=1 nic=1' >out/fuzzer_stats
END
    chmod +x binaries/afl-fuzz
}

# bench_bugs OPTION...: with the made-up package, of whose patches those in $KNOWN are listed.
bench_bugs() {
    PYTHONPATH=$ROOT "${PYTHON:-python3}" -B -c '
import os
from bench.__main__ import main
from bench.bugs.subjects import SUBJECTS, Samples, subject, upstream
samples, known = Samples("tiny", ("*.sample",)), os.environ.get("KNOWN", "fix-a fix-b")
SUBJECTS["tiny"] = subject("tiny", upstream("tiny"), "make", "tiny @@ more", samples, known)
main()' "${COMMAND:-bugs}" --targets tiny --seconds 1 --trials 1 --cores 1 --out results "$@"
}

# Prints the kind, the name and whether it was found, of each row of the raw results.
bug_rows() {
    tail -n +2 results/bugs.csv | tr -d '\r' | cut -d, -f4,5,7
}

@test "a crash is named by the first patch that stops it, and one that none stops is kept apart" {
    make_package
    make_binaries
    bench_bugs --add 'finder@binaries A1 A2 B C harmless'
    diff - <(bug_rows) <<'END'
known,fix-a,1
known,fix-b,1
unfixed,heap-buffer-overflow in fill < main,1
unrepeated,,1
END
    grep -F '| all | finder | 1 | 2 (2 to 2) |' results/report.md
    grep -F '| 25 (25 to 25) | 50 (50 to 50) |' results/report.md
    [ "$(cat cache/seeds/tiny/*)" = fine ]

    KNOWN=fix-a bench_bugs --add 'finder@binaries' --report-only
    bug_rows | grep -x unlisted,fix-b,1
    grep -F '| all | finder | 1 | 1 (1 to 1) |' results/report.md
}

@test "each known bug gets a campaign that is aimed at its patch" {
    make_package
    COMMAND=aim bench_bugs
    [[ $(cat results/trials/tiny/mobfuzz-at-fix-a/1/out/aims.txt) == "reached tiny.c:8" ]]
    grep -F '| tiny | fix-a | 1 of 1 |' results/report.md
    grep -F '| tiny | fix-b | 0 of 0 |' results/report.md
}

@test "a missed bug is censored, and no patch is built before a crash needs it" {
    make_package
    make_binaries
    run bench_bugs --add 'finder@binaries A'
    [ "$status" -eq 0 ]
    [[ $output == *"applying fix-a"* && $output != *"applying fix-b"* ]]
    grep -F 'tiny,finder,1,known,fix-b,1,0' results/bugs.csv
    grep -F '| tiny | fix-b | > 1 (0/1) |' results/report.md
}

@test "stored trials are reused, and a changed runtime rebuilds only our variant" {
    make_package
    make_binaries
    bench_bugs --add 'finder@binaries A'
    run bench_bugs --add 'finder@binaries A' --trials 2
    [ "$status" -eq 0 ]
    [[ $output == "1 trials to run"* && $output != *"other binaries"* ]]
    [[ $output == *"finder/2 added nothing to its seeds"* ]]

    objcopy --add-symbol changed=0 binaries/afl-llvm-rt.o
    run bench_bugs --add 'finder@binaries A' --trials 2
    [ "$status" -eq 0 ]
    [[ $(grep -E '^(configuring|compiling|relinking)' <<<"$output") =~ ^relinking\ tiny\ .mobfuzz-asan-[0-9a-f]+.$ ]]
    [[ $output == *"warning: 2 trials of finder had other binaries or options"* ]]

    run bench_bugs --add 'finder@binaries A' --seconds 2
    [ "$status" -eq 1 ]
    [[ $output == *"holds another kind of trial"* ]]
}

@test "the count of bugs is compared with the better of AFL++'s settings" {
    local name number folder PYTHON=${BENCH_PYTHON:-/usr/bin/python3}
    "$PYTHON" -c 'import scipy' || skip "SciPy is not installed"
    make_package
    make_binaries
    bench_bugs --add 'one@binaries A' --add 'none@binaries' --trials 5
    for name in one:aflpp none:aflpp-cmplog; do
        folder=results/trials/tiny/${name#*:}
        mv "results/trials/tiny/${name%:*}" "$folder"
        for number in {1..5}; do
            sed -i "s/\"${name%:*}\"/\"${name#*:}\"/" "$folder/$number/result.json"
        done
    done
    bench_bugs --add 'two@binaries A B' --trials 5
    grep -F '| all | two / better aflpp | 2.00 (p 0.004, A12 1.00) |' results/report.md
}

@test "the ablation finds a planted effect and no other, from mixtures that the fuzzer accepts" {
    local PYTHON=${BENCH_PYTHON:-/usr/bin/python3} options
    "$PYTHON" -c 'import scipy' || skip "SciPy is not installed"
    PYTHONPATH=$ROOT "$PYTHON" -B -c '
from random import Random
from bench import plans
from bench.bugs.ablation import changes_of, fit, mixed
names, noise = ("no-trim", "no-nic", "heap"), Random(1)
design = [[*(name in changes_of("p", n) for name in names), True] for n in range(200)]
effects = fit(design, [5 + 2 * row[1] + noise.gauss(0, 1) for row in design])
assert [abs(effect) > margin for effect, margin in effects] == [False, True, False, True]
assert abs(effects[1][0] - 2) < effects[1][1] < 0.4
for trial in plans.deal(plans.choose("speed", ["readelf"], ["mobfuzz"]), 8, 1)[0]:
    print(*mixed(trial).contender.options)' >mixtures
    [ "$(sort -u mixtures | wc -l)" -eq 8 ]
    make_seeds in hello
    while read -ra options; do
        afl-fuzz -i in -o out -E 10 "${options[@]}" -- "$(compile_target consumers_driver)" </dev/null
    done <mixtures
}

@test "branches add up over a queue when each input needs a process of its own" {
    make_package
    make_binaries
    bench_bugs --add 'finder@binaries A B C'
    # Each of three conditions has two branches, of which the seed takes one.
    grep -F '| 6 (6 to 6) | 3 (3 to 3) |' results/report.md
}

@test "a campaign has stalled once a whole window adds under 1% to its edges" {
    PYTHONPATH=$ROOT python3 -B -c '
from bench.bugs.starts import has_stalled
assert not has_stalled([(5, 1000), (60, 1000)], 60)
assert not has_stalled([(5, 1000), (60, 1020), (65, 1020)], 60)
assert has_stalled([(5, 500), (10, 1000), (70, 1009)], 60)'
}
