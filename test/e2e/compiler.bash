# Shared by the compiler*.bats files.

# The plain compiler that afl-clang-fast runs.
plain_clang() {
    AFL_NOOPT=1 afl-clang-fast "$@"
}

write_program() {
    echo 'int main(void) { return 0; }' >"$1"
}

# write_library NAME: NAME.c, whose function NAME branches on its argument.
write_library() {
    cat >"$1.c" <<SOURCE
#include <stdio.h>
int $1(int c) { if (c == '${1:0:1}') { puts("$1"); return 1; } return 0; }
SOURCE
}

# write_caller FILE NAME...: a program that passes its input's first byte to each function.
write_caller() {
    local file=$1
    shift
    {
        echo '#include <stdio.h>'
        printf 'int %s(int);\n' "$@"
        echo 'int main(void) { int c = getchar();'
        printf '%s(c);\n' "$@"
        echo 'return 0; }'
    } >"$file"
}

# edges_of TEXT PROGRAM...: the trace of one input.
edges_of() {
    printf %s "$1" | afl-showmap -q -o - -- "${@:2}"
}

# tells_apart TEXT TEXT PROGRAM...: the two inputs have different traces, and each its own.
tells_apart() {
    local first second
    first=$(edges_of "$1" "${@:3}") && second=$(edges_of "$2" "${@:3}") &&
        [[ $first && $first != "$second" && $first == "$(edges_of "$1" "${@:3}")" ]]
}

# counter_of NAME TEXT PROGRAM: work, stack_bytes or cmp_bytes for one input.
counter_of() {
    printf %s "$2" | afl-showmap -q --counters -o /dev/null -- "$3" 2>&1 |
        sed -n "\$s/.*$1=\([0-9]*\).*/\1/p"
}

# all_feedback_moves PROGRAM: for a build of compiler_parser.c.
all_feedback_moves() {
    local deep='(((((((((((((((((((('
    tells_apart abcd FUZZ "$1" &&
        (($(counter_of work "$deep" "$1") > $(counter_of work abcd "$1"))) &&
        (($(counter_of stack_bytes "$deep" "$1") > $(counter_of stack_bytes abcd "$1") + 256)) &&
        (($(counter_of cmp_bytes FUZa "$1") > $(counter_of cmp_bytes abcd "$1")))
}

is_instrumented() {
    nm "$1" | grep -q __mobfuzz_link_with_afl_clang_fast
}
