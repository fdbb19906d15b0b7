#!/usr/bin/env bats
# The headroom objective: what it scores, what it leaves alone, and the faults that it leads to.

load helpers
load fuzzing

WITH=--objectives=speed,stack,cmp,headroom
WITHOUT=--objectives=speed,stack,cmp
SCENES=(local global field handed variable heap hooked walk copy text divisor sum product allocation)

setup() {
    enter_scratch_folder
    make_seeds in "$(printf '%032d' 0)"
}

compile_checked() {
    compile_target headroom -O2 -fsanitize=address,signed-integer-overflow \
        -fsanitize-trap=signed-integer-overflow
}

leads_to() {
    bugs=$(compile_checked)
    finds_in 4 "fuzz $1 20000 $WITH" "fuzz $1 20000 $WITHOUT"
}

# write_sum FOLDER BYTE: a seed whose bytes each count as BYTE for test/targets/headroom.c.
write_sum() {
    local i
    mkdir -p "$1"
    for ((i = 0; i < 32; i++)); do
        printf '\\x%02x' $(($2 ^ ((i * 167 + 13) & 255)))
    done >escapes
    printf %b "$(<escapes)" >"$1/seed"
}

# score_of FOLDER ARGUMENT...: runs the folder's seed and next to nothing else, into ./out.
score_of() {
    rm -rf out
    afl-fuzz -i "$1" -o out -s 1 -E 1 "$WITH" "${@:2}" >log
    stat_of out max_headroom_score
}

@test "headroom leads to an index past the end of its object" {
    leads_to heap
}

@test "headroom leads to a copy that is too long" {
    leads_to copy
}

@test "headroom leads to a division by zero" {
    leads_to divisor
}

@test "headroom leads to a signed overflow" {
    leads_to product
}

@test "headroom leads to an allocation that is too large" {
    # shellcheck disable=SC2034 # fuzz reads it
    bugs=$(compile_target headroom -O1)
    finds_in 4 "fuzz allocation 20000 -m 100 $WITH" "fuzz allocation 20000 -m 100 $WITHOUT"
}

@test "every kind of site scores a nearer approach higher, whatever the optimisation" {
    write_sum far 40
    write_sum near 170
    for level in -O0 -O1 -O3 "-Os -D_FORTIFY_SOURCE=2"; do
        read -ra flags <<<"$level"
        target=$(compile_target headroom "${flags[@]}")
        for scene in "${SCENES[@]}"; do
            far=$(score_of far -- "$target" "$scene" @@)
            near=$(score_of near -- "$target" "$scene" @@)
            echo "$level $scene: $far, $near"
            ((near >= far + 8))
        done
    done
}

@test "every executor gives the same score, in C++ and in a persistent loop" {
    make_seeds last $'\xff'
    make_seeds middle $'\x80'
    target=$(compile_target headroom_loop -O2)
    for seeds in middle last; do
        expected=$(score_of $seeds --executor exec -- "$target" @@)
        for executor in fork persistent; do
            [[ $(score_of $seeds --executor $executor -- "$target" @@) == "$expected" ]]
        done
        scores+=("$expected")
    done
    ((scores[1] >= scores[0] + 2 * 20))

    target=$(compile_target headroom -O1)
    expected=$(score_of in --executor exec -- "$target" hooked @@)
    [[ $(score_of in --executor reset -- "$target" hooked @@) == "$expected" ]]
    [[ $(stat_of out executor) == reset ]]
}

@test "measuring changes no edge, work, stack or cmp" {
    target=$(compile_checked)
    for scene in handed hooked text; do
        (($(score_of in -- "$target" $scene @@) > 0))
        afl-fuzz -i in -o "plain-$scene" -s 1 -E 1 "$WITHOUT" -- "$target" $scene @@
        for key in edges_found min_work max_stack_bytes max_cmp_bytes; do
            [[ $(stat_of out $key) == "$(stat_of "plain-$scene" $key)" ]]
        done
    done
}

@test "what cannot fault is no site" {
    cat >safe.c <<'END'
void *memset(void *, int, unsigned long);
extern volatile int table[256];
extern char text[256];
int by_byte(unsigned char byte) { return table[byte]; }
int masked(unsigned index) { return table[index & 255]; }
void counted(void) { for (int i = 0; i < 256; i++) table[i] = 0; }
void short_fill(unsigned char length) { memset(text, 1, length); }
int narrow(short a, short b) { return a * b; }
unsigned odd(unsigned a, unsigned char b) { return a / (b + 1); }
END
    afl-clang-fast -O2 -S safe.c
    [[ $(<safe.s) != *__mobfuzz_near* ]]
    echo 'int any(unsigned index) { return table[index]; }' >>safe.c
    afl-clang-fast -O2 -S safe.c
    grep __mobfuzz_near safe.s
}

@test "MOBFUZZ_COUNTERS keeps headroom only if it names it" {
    target=$(MOBFUZZ_COUNTERS=work,stack,cmp compile_target headroom -O1)
    [[ $(score_of in -- "$target" heap @@) == 0 ]]
    target=$(MOBFUZZ_COUNTERS=headroom compile_target headroom -O1)
    (($(score_of in -- "$target" heap @@) > 0))
}
