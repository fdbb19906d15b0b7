#!/usr/bin/env bats
# The compare stage gets past the C++ library's comparisons and those of floating-point numbers.

load helpers

SEEDS=(1 2 3 4 5)
RUNS=1000

STRINGS=(literal strings compare part find rfind view view-compare view-find)
RANGES=(vector equal search)
CONTAINERS=(map hash-map set view-set)
FLOATS=(float double variable narrowed float-range double-range tolerance text text-range)

setup() {
    enter_scratch_folder
    make_seeds in 'key=92.5 or so;and the rest'
}

# build LEVEL STANDARD [FLAG...]
build() {
    target=$(compile_target comparisons "$1" "-std=c++$2" "${@:3}")
}

# The target takes a number, so that no puzzle's name is among the operands.
number_of() {
    "$target" | grep -nFx -- "$1" | awk -F: '{ print $1 - 1 }' | grep ''
}

# at_least COUNT CRASHES PUZZLE...: for each puzzle, so many seeds end with so many crashes.
at_least() {
    local needed=$1 crashes=$2 puzzle number seed count
    for puzzle in "${@:3}"; do
        number=$(number_of "$puzzle")
        count=0
        for seed in "${SEEDS[@]}"; do
            rm -rf out
            AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i in -o out -s "$seed" -E "$RUNS" \
                -- "$target" "$number" >log
            [[ $(count_entries out/crashes) -ne $crashes ]] || count=$((count + 1))
            ((count < needed)) || break
        done
        echo "$puzzle: $count seeds with $crashes crashes"
        ((count >= needed))
    done
}

solves() {
    at_least 4 1 "$@"
}

# cmp_bytes PUZZLE INPUT
cmp_bytes() {
    printf '%s' "$2" | afl-showmap --counters -o map -- "$target" "$(number_of "$1")" 2>&1 |
        sed -n 's/.*cmp_bytes=//p'
}

@test "strings, ranges, containers and floats are solved without optimisation" {
    build -O0 17
    solves "${STRINGS[@]}" "${RANGES[@]}" "${CONTAINERS[@]}" "${FLOATS[@]}"
}

@test "they are solved at -O1, where std::string is in the shared library" {
    build -O1 17
    solves "${STRINGS[@]}" "${RANGES[@]}" "${CONTAINERS[@]}" "${FLOATS[@]}"
}

@test "they are solved at -O2, where C++20 brings std::string into the program" {
    build -O2 20
    solves "${STRINGS[@]}" starts ends "${RANGES[@]}" "${CONTAINERS[@]}" "${FLOATS[@]}"
}

@test "they are solved at -O3" {
    build -O3 20
    solves "${STRINGS[@]}" starts ends "${RANGES[@]}" "${CONTAINERS[@]}" "${FLOATS[@]}"
}

@test "without the probes for comparisons, most seeds solve none of them" {
    MOBFUZZ_COUNTERS=work,stack build -O0 17
    at_least 3 0 "${STRINGS[@]}" "${RANGES[@]}" "${CONTAINERS[@]}" "${FLOATS[@]}"
}

@test "the strings and containers of libc++ are solved too" {
    afl-clang-fast++ -stdlib=libc++ -E -x c++ - <<<'#include <string>' >/dev/null ||
        skip "libc++ is not installed"
    build -O2 20 -stdlib=libc++
    solves "${STRINGS[@]}" starts ends "${RANGES[@]}" "${CONTAINERS[@]}"
}

@test "cmp counts the bytes that match inside the shared library" {
    build -O1 17
    (($(cmp_bytes literal 'key=Conte....;') == $(cmp_bytes literal 'key=Co.......;') + 3))
    (($(cmp_bytes find '..bounda.......') == $(cmp_bytes find '..bo...........') + 4))
}
