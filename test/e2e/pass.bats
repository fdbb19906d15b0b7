#!/usr/bin/env bats
# The LLVM pass and the runtime of its probes: what each counter shows, and what it must not.

load helpers

# measure PROGRAM [ARGUMENT...]: sets work, stack and cmp, and leaves the edges in the file "map".
measure() {
    local line
    afl-showmap --counters -t 20000 -o map -- "$@" >/dev/null 2>log </dev/null || {
        cat log
        return 1
    }
    line=$(tail -n 1 log)
    echo "$*: $line"
    [[ $line =~ ^work=([0-9]+)\ stack_bytes=([0-9]+)\ cmp_bytes=([0-9]+)$ ]] || return
    work=${BASH_REMATCH[1]} stack=${BASH_REMATCH[2]} cmp=${BASH_REMATCH[3]}
}

scenes() {
    compile_target pass_counters -pthread "$@"
}

# The pass's part of the work alone, which needs no linking.
compile_to_ir() {
    afl-clang-fast -S -emit-llvm "$@" -o -
}

# probed_functions FLAG... FILE: prints the functions that have probes, in order, on one line.
probed_functions() {
    compile_to_ir "$@" | awk '
        /^define/ { name = $0; sub(/^[^@]*@/, "", name); sub(/\(.*/, "", name) }
        /^  .*load.*@__mobfuzz_chunk/ { print name }' | LC_ALL=C sort -u | xargs
}

write_two_functions() {
    mkdir -p lib
    cat >lib/parse.c <<'END'
int read_header(int x) { return x + 1; }
int write_body(int x) { return read_header(x) * 2; }
END
}

@test "edges, work, stack and cmp all move at every optimisation level and under LTO" {
    for flags in -O0 -O1 -O2 -O3 -Os "-O2 -flto" "-O2 -flto=thin"; do
        read -ra flags <<<"$flags"
        target=$(scenes "${flags[@]}")
        measure "$target" r 0
        shallow_work=$work shallow_stack=$stack
        mv map shallow_map
        measure "$target" r 100
        [[ $(<map) != "$(<shallow_map)" ]]
        ((work >= shallow_work + 100 && work <= shallow_work + 200))
        ((stack >= shallow_stack + 100 * 100 && stack <= shallow_stack + 100 * 200))
        measure "$target" i 1 xBxDxxxH
        ((cmp == 3))
    done
}

@test "each step through nested tests is a new edge, also where -O3 could merge them" {
    target=$(scenes -O3)
    for text in xxxx Axxx ABxx ABCx ABCD; do
        measure "$target" n 0 "$text"
        cut -d: -f1 map | grep -vxFf <(cat seen 2>/dev/null) >new
        cat new >>seen
    done
}

@test "the two sides of a select are different edges" {
    target=$(scenes -O3)
    measure "$target" c 0 A
    mv map first_map
    measure "$target" c 0 B
    [[ $(<map) != "$(<first_map)" ]]
}

@test "a hit counter never wraps to zero" {
    target=$(scenes -O2)
    measure "$target" r 200
    mv map expected
    for levels in 255 256 257 512; do
        measure "$target" r "$levels"
        diff expected map
    done
}

@test "a tight loop's counts are those of every turn, though it is entered again or dies" {
    cat >loop.c <<'END'
#include <unistd.h>
volatile int *volatile places[200], somewhere;
int main(void)
{
    unsigned char plan[3] = { 0 };
    if (read(0, plan, 3) < 0)
        return 1;
    for (int i = 0; i < 200; i++)
        places[i] = &somewhere;
    places[plan[2]] = 0;
    for (int round = 0; round < plan[0]; round++) {
#pragma clang loop unroll(disable)
        for (int i = 0; i < plan[1]; i++)
            if (*places[i] == 0)
                somewhere = 0;
    }
}
END
    afl-clang-fast -O2 -fno-unroll-loops loop.c -o loop
    # Rounds, turns in each and the turn that dies; then the bucket of the turns that were made.
    for case in '\1\3\307 3' '\3\6\307 6' '\12\144\307 8' '\1\144\12 5'; do
        # shellcheck disable=SC2059
        printf "${case% *}" | afl-showmap -q -o map -- ./loop || true
        sort map >"map-${case#* }"
    done
    for bucket in 3 6 5; do
        comm -23 "map-$bucket" map-8 | grep -q ":$bucket$"
    done
}

@test "a thousand longjmps reach the depth of one" {
    target=$(scenes -O2)
    measure "$target" j 1
    once=$stack
    measure "$target" j 1000
    ((once > 1000 && stack == once))
}

@test "a thousand exceptions reach the depth of one" {
    target=$(compile_target pass_language -std=c++20 -O2)
    measure "$target" 1
    once=$stack
    measure "$target" 1000
    ((once > 100 && stack == once))
}

@test "threads, coroutines and signal stacks are each measured from their own base" {
    target=$(scenes -O2)
    measure "$target" r 500
    on_main=$stack
    for scene in t o g; do
        measure "$target" "$scene" 500
        ((stack > on_main - 1000 && stack < on_main + 1000))
    done
}

@test "alloca and variable-length arrays count, on any thread and under ASan" {
    for target in "$(scenes -O0)" "$(scenes -O2)" "$(scenes -O1 -fsanitize=address)"; do
        [[ $("$target" a 100000) == 3 ]]
        for scene in a T; do
            measure "$target" "$scene" 100000
            ((stack >= 200000 && stack < 205000))
        done
    done
}

@test "no sanitizer checks a probe" {
    echo 'int g(int); int f(int x) { return x == 0x12345678 ? g(x) + 1 : 0; }' >f.c
    for sanitizer in address memory thread; do
        checks='call.*@__(asan_report|asan_load|asan_store|msan_warning|tsan_read|tsan_write)'
        MOBFUZZ_COUNTERS=none compile_to_ir -O2 "-fsanitize=$sanitizer" f.c >edges.ll
        compile_to_ir -O2 "-fsanitize=$sanitizer" f.c >all.ll
        grep -q __mobfuzz_visit_stack all.ll
        [[ $(grep -cE "$checks" all.ll) == "$(grep -cE "$checks" edges.ll)" ]]
        [[ $sanitizer == memory ]] || (($(grep -cE "$checks" all.ll) == 0))
    done
}

@test "probes raise no report from MSan, TSan or UBSan" {
    for sanitizer in memory thread undefined; do
        target=$(scenes -O1 "-fsanitize=$sanitizer" -fno-sanitize-recover=all)
        measure "$target" t 100
        ((stack >= 100 * 100))
        measure "$target" i 1 ABCxxxxx
        ((cmp == 3))
    done
}

@test "a loop cannot raise cmp" {
    target=$(scenes -O2)
    for turns in 1 1000; do
        measure "$target" i "$turns" ABCDExxx
        ((cmp == 5))
    done
}

@test "every case of a switch can be climbed" {
    target=$(scenes -O2)
    measure "$target" s 0 ABxx
    ((cmp == 2))
    measure "$target" s 0 AXYZ
    ((cmp == 1 + 3))
}

@test "pointers, loop counters, single bytes and status codes are not comparison sites" {
    for level in -O0 -O2; do
        measure "$(scenes "$level")" b 20 AAAA
        ((cmp == 0))
    done
}

@test "memcmp, strcmp and their kin count the matching prefix" {
    for level in -O0 -O2; do
        target=$(scenes "$level")
        for function in {0..7}; do
            measure "$target" l "$function" keyxxxx
            ((cmp == 3))
            measure "$target" l "$function" keyword
            ((cmp == 7))
        done
    done
}

@test "unusual control flow gives the same results as without probes" {
    echo 'src: *' >everything
    plain=$(AFL_LLVM_DENYLIST=$PWD/everything compile_target pass_language -std=c++20 -O0)
    # ThinLTO in LLVM 14 loses ifunc resolvers, with or without us.
    for flags in -O0 -O2 "-O2 -static" "-O2 -flto=thin -DNO_IFUNC"; do
        read -ra flags <<<"$flags"
        target=$(compile_target pass_language -std=c++20 "${flags[@]}")
        "$target" 3 >result
        diff <("$plain" 3) result
    done
}

@test "the first input of a persistent loop runs the same call as the others" {
    echo 'void work(void); int main(void) { while (__AFL_LOOP(100)) work(); }' >loop.c
    (($(compile_to_ir -O3 loop.c | grep -c 'call.*@__afl_persistent_loop') == 1))
}

@test "bitcode that is compiled again gets no second set of probes" {
    write_two_functions
    compile_to_ir -O0 lib/parse.c >once.ll
    compile_to_ir -O0 once.ll >twice.ll
    [[ $(grep -c __mobfuzz_chunk once.ll) == "$(grep -c __mobfuzz_chunk twice.ll)" ]]
}

@test "allow and deny lists choose by file and by function, in spite of inlining" {
    write_two_functions
    while IFS='|' read -r line listed others; do
        echo "$line" | tee list
        [[ $(AFL_LLVM_ALLOWLIST=list probed_functions -O2 lib/parse.c) == "$listed" ]]
        [[ $(AFL_LLVM_DENYLIST=list probed_functions -O2 lib/parse.c) == "$others" ]]
    done <<END
fun: read_*|read_header|write_body
function:write_body # a comment|write_body|read_header
parse.c|read_header write_body|
src: lib/*.c|read_header write_body|
source: $PWD/lib/parse.c|read_header write_body|
rse.c||read_header write_body
END
    echo 'fun: read_header' >list
    AFL_LLVM_ALLOWLIST=list compile_to_ir -O2 lib/parse.c | grep 'call.*@read_header'
}

@test "a list may name a C++ function as its source does" {
    echo 'namespace json { int parse(int x) { return x; } int print() { return 0; } }' >json.cc
    echo 'fun: json::parse' >list
    [[ $(AFL_LLVM_ALLOWLIST=list probed_functions json.cc) == _ZN4json5parseEi ]]
}

@test "a list may have CRLF, a byte-order mark, UTF-16 or no last newline" {
    write_two_functions
    printf '# note\r\n\r\nfun: read_header\r\n' >crlf
    printf '\xef\xbb\xbffun: read_header' >marked
    iconv -t UTF-16 crlf >wide
    for list in crlf marked wide; do
        [[ $(AFL_LLVM_ALLOWLIST=$list probed_functions lib/parse.c) == read_header ]]
    done
}

@test "a bad setting stops the compiler and names the cause" {
    write_two_functions
    printf 'fun: a\nfn: b\n' >mistyped
    echo '# nothing' >empty
    while IFS='|' read -r setting cause; do
        run env "$setting" afl-clang-fast -c lib/parse.c
        echo "$output"
        ((status != 0))
        [[ $output == *"$cause"* ]]
    done <<'END'
AFL_LLVM_DENYLIST=mistyped|mistyped:2: unknown word
AFL_LLVM_DENYLIST=missing|missing
AFL_LLVM_ALLOWLIST=empty|the list is empty
AFL_INST_RATIO=101|101
MOBFUZZ_COUNTERS=stack,heap|heap
END
}

@test "MOBFUZZ_COUNTERS leaves out the counters that it does not name" {
    measure "$(MOBFUZZ_COUNTERS=none scenes -O2)" i 1 ABCD
    [[ -s map ]]
    ((work == 0 && stack == 0 && cmp == 0))
    measure "$(MOBFUZZ_COUNTERS=work,cmp scenes -O2)" i 1 ABCD
    ((work > 0 && stack == 0 && cmp == 4))
}

@test "AFL_INST_RATIO keeps about that share of the edges, the same in every build" {
    for i in {1..400}; do echo "void f$i(void) {}"; done >many.c
    export AFL_INST_RATIO=25 MOBFUZZ_COUNTERS=none
    probed_functions many.c >first
    probed_functions many.c | diff first -
    (($(wc -w <first) > 70 && $(wc -w <first) < 130))
}

@test "over 100,000 edges, 20,000 of them in one function, each have their own counter" {
    awk 'function with_cases(name, count) {
        print "void " name "(int n) { switch (n) {"
        while (count--) print "case " count ": break;"
        print "} }"
        calls = calls name "(n);"
    } BEGIN {
        with_cases("giant", 20000)
        for (i = 0; i < 81; i++) with_cases("f" i, 1000)
        print "int main(void) { for (int n = 0; n < 20000; n++) {" calls "} }"
    }' >large.c
    afl-clang-fast -O0 -g0 large.c -o large
    measure ./large
    (($(grep -c ':1$' map) >= 101000))
}
