#!/usr/bin/env bats
# The heap and work objectives, and those that a program declares.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

setup() {
    enter_scratch_folder
    program=$(compile_target objectives -O1)
    make_seeds in "$(printf '%048d' 0)"
}

# attempt BUG RUNS OBJECTIVES
attempt() {
    afl-fuzz -i in -o "${OUT:?}" -s "${SEED:?}" -E "$2" --objectives "$3" -- "$program" "$1"
}

# is_needed OBJECTIVE BUG RUNS: the usual objectives find the bug with this one, and not without.
is_needed() {
    finds_in 4 "attempt $2 $3 speed,stack,cmp,$1" "attempt $2 $3 speed,stack,cmp"
}

@test "heap finds an allocation that the usual objectives miss in as many runs" {
    is_needed heap heap 6000
    # The figure leaves out the crash itself, which may be several steps above the last record.
    (($(for out in try?; do stat_of "$out" max_heap_bytes; done | awk '$1 > 500000' | wc -l) >= 3))
}

@test "work finds a slow input that they miss" {
    is_needed work work 15000
}

@test "a declared objective finds an overfull queue that they miss" {
    is_needed queue_len queue 6000
}

@test "the heap is measured alike under every executor, with GCC, in C++ and under ASan" {
    for case in "$program reset" "$program fork" "$program exec" \
        "$(TARGET_CC=afl-gcc compile_target objectives -O1 -no-pie) auto" \
        "$(AFL_USE_ASAN=1 compile_target objectives -O1) auto"; do
        rm -rf out
        afl-fuzz -i in -o out -s 1 -E 1 --objectives heap --executor "${case##* }" -- "${case% *}" heap
        bytes=$(stat_of out max_heap_bytes)
        ((bytes > 1037 && bytes < 6000))
    done
    echo '#include <string>
        int main() { std::string text(70000, 0); return text[text.size() / 2]; }' >text.cc
    afl-clang-fast++ -O0 text.cc -o text
    afl-fuzz -i in -o cxx -s 1 -E 1 --objectives heap -- ./text
    (($(stat_of cxx max_heap_bytes) > 70000))
}

@test "declared objectives are on by default, and reach the rounds, the front and the screen" {
    afl-fuzz -i in -o out -s 1 -E 3000 --round 0.01 -- "$program" queue
    [[ $(stat_of out objectives) == speed+stack+cmp+queue_len+negative ]]
    (($(stat_of out record_queue_len) > 5 && $(stat_of out record_negative) == 0))
    [[ $(head -1 out/rounds.csv) == *,queue_len,record_queue_len,negative,record_negative ]]
    [[ $(head -1 out/pareto.csv) == id,speed,stack,cmp,queue_len,negative ]]

    # With five objectives the pioneer stage is all together and each alone, not 31 rounds.
    [[ $(sed -n 3,7p out/rounds.csv | cut -d, -f2 | sort | xargs) == "cmp negative queue_len speed stack" ]]

    TERM=xterm env -u AFL_NO_UI script -qec "afl-fuzz -i - -o out -E 2000 -- $program queue" screen
    grep -a 'queue_len.*record' screen
}

@test "an unknown objective is refused with the program's own names, and creates nothing" {
    run -1 afl-fuzz -i in -o out --objectives queue_length -- "$program" queue
    [[ $output == *"heap,work,headroom,aim,queue_len,negative"* && ! -e out ]]
}

@test "the macro works in a C++ template in a library, and is nothing under another compiler" {
    echo '#include <mobfuzz.h>
        template <class T> inline void note(T n) { MOBFUZZ_MAXIMIZE("size", n); }
        extern "C" void run(int n) { note(n); note(2.5 * n); }' >library.cc
    echo 'void run(int); int main(void) { run(4); return 0; }' >main.c
    flags=(-Wall -Wextra -pedantic -Werror -shared -fPIC library.cc)
    for compiler in afl-clang-fast++ afl-g++; do
        "$compiler" "${flags[@]}" -Wl,--gc-sections -s -o libnoted.so
        afl-clang-fast main.c ./libnoted.so -o main
        afl-fuzz -i in -o "$compiler" -s 1 -E 1 -- ./main
        (($(stat_of "$compiler" record_size) == 10))
    done
    g++ -I"$ROOT/include" "${flags[@]}" -o libplain.so
    run ! grep -i mobfuzz libplain.so
}
