# For the tests of afl-fuzz's stages, which share the program test/targets/stages_bugs.c.

setup() {
    enter_scratch_folder
    compile_bugs
    make_seeds in "hello, world"
}

compile_bugs() {
    bugs=$(compile_target stages_bugs)
}

# For a test that needs another stage to be the first past a comparison.
compile_bugs_without_cmp() {
    MOBFUZZ_COUNTERS=work,stack compile_bugs
}

# fuzz MODE RUNS [OPTION...]: a repeatable campaign from ./in into ./out, unless IN, OUT or SEED
# says otherwise.
fuzz() {
    local mode=$1 runs=$2
    shift 2
    afl-fuzz -i "${IN:-in}" -o "${OUT:-out}" -s "${SEED:-1}" -E "$runs" "$@" -- "$bugs" "$mode" @@
}

# fuzz_until_crash MODE RUNS [OPTION...]
fuzz_until_crash() {
    AFL_BENCH_UNTIL_CRASH=1 fuzz "$@"
}

# has_file PATTERN: true if some path matches.
has_file() {
    compgen -G "$1" >/dev/null
}

# contents FOLDER: the name and checksum of each entry.
contents() {
    (cd "$1" && cksum id:*)
}

# column_of NAME: that column of out/rounds.csv, without the header.
column_of() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
        { print $at }' out/rounds.csv
}
