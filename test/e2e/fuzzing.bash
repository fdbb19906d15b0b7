# For the tests of afl-fuzz's stages, which share the program test/targets/stages_bugs.c, and
# for every test of finding power. A file with another program defines its own setup.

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

# finds_at_least K COMMAND: true if the campaign leaves a file that matches FIND, by default any
# crash, with at least K of 5 seeds. The command gets SEED, and OUT from try1 up, and runs only until
# the answer is known. The status is 1 for too few finds, and 2 if a campaign fails.
finds_at_least() {
    local finds=0 tries=0
    rm -rf try?
    while ((finds < $1 && tries - finds <= 5 - $1)); do
        tries=$((tries + 1))
        SEED=$tries OUT=try$tries AFL_BENCH_UNTIL_CRASH=1 eval "$2" || return 2
        if has_file "try$tries/${FIND:-crashes/id:*}"; then finds=$((finds + 1)); fi
    done
    echo "found with $finds of $tries seeds: $2"
    ((finds >= $1))
}

# finds_in K COMMAND CONTROL: the test of finding power. The command makes the find with at least K
# of 5 seeds, and the control, which lacks what is being tested, with fewer than half of K. The
# command's folders stay, for further checks.
finds_in() {
    local control=0
    finds_at_least $((($1 + 1) / 2)) "$3" || control=$?
    ((control == 1)) && finds_at_least "$1" "$2"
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
