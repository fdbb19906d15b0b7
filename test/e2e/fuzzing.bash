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

# count_finds COMMAND: runs a campaign for each of five values of SEED, into OUT=try1 to try5, and
# sets $finds to how many of them have a file that matches FIND, by default any crash. A campaign
# that fails is an error, or a broken control would pass for one that finds nothing.
count_finds() {
    local number
    finds=0
    for number in 1 2 3 4 5; do
        rm -rf "try$number"
        SEED=$number OUT=try$number AFL_BENCH_UNTIL_CRASH=1 AFL_QUIET=1 eval "$1" || return
        if has_file "try$number/${FIND:-crashes/id:*}"; then finds=$((finds + 1)); fi
    done
    echo "$finds of 5 seeds: $1"
}

# finds_in K COMMAND CONTROL: the test of finding power. The command's campaign makes the find with
# at least K of 5 seeds, and the control, which lacks what is being tested, with fewer than half of
# K. The command's folders stay, for further checks.
finds_in() {
    count_finds "$3" && ((2 * finds < $1)) && count_finds "$2" && ((finds >= $1))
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
