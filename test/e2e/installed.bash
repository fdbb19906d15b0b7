# For the tests of an installed tree.

# compile_and_fuzz BIN
compile_and_fuzz() {
    cp "$TARGETS/objectives.c" "$TARGETS/triage_bugs.c" .
    make_seeds in '!x'
    (
        PATH=$1:$SYSTEM_PATH
        afl-clang-fast objectives.c -o with_header
        afl-clang-fast -O1 triage_bugs.c -o program
        AFL_BENCH_UNTIL_CRASH=1 afl-mobfuzz -i in -o out -s 1 -E 20000 -- ./program @@
        afl-triage --minimise 0 out | grep '^Bug 1: .* at triage_bugs.c:'
    )
}
