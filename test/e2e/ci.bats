#!/usr/bin/env bats
# -w, and what a CI job uses: --fail-on-crash, --summary and afl-replay.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

setup() {
    enter_scratch_folder
    plain=$(compile_target quiet_overflows -O1)
    make_seeds in "iaibic.."
}

functions() {
    afl-triage --json --minimise 0 out | json '" ".join(sorted(b["function"] for b in j["bugs"]))'
}

# attempt PROGRAM RUNS [OPTION...]
attempt() {
    afl-fuzz -i in -o "${OUT:?}" -s "${SEED:?}" -E "$2" "${@:3}" -- "$1" @@
}

@test "-w finds an overflow behind a new edge, which the plain build survives" {
    asan=$(AFL_USE_ASAN=1 compile_target quiet_overflows -O1)
    finds_in 5 "attempt $plain 2000 -w $asan" "attempt $plain 2000"
}

@test "-w finds an overflow that only a value sets apart, which the plain build survives" {
    fast=$(compile_target quiet_overflows -O1 -DHAS_NAMES=0)
    asan=$(AFL_USE_ASAN=1 compile_target quiet_overflows -O1 -DHAS_NAMES=0)
    finds_at_least 3 "attempt $fast 80000 -w $asan"
    for crash in try?/crashes/id:*; do "$fast" "$crash"; done
}

@test "-w keeps two overflows apart, and a resume does not save them again" {
    asan=$(AFL_USE_ASAN=1 compile_target quiet_overflows -O1)
    make_seeds in "iaibic.." NAME $'i\xfa'
    run -0 afl-fuzz -i in -o alone -s 1 -E 20000 --fail-on-crash -- "$plain" @@
    run -3 afl-fuzz -i in -o out -s 1 -E 20000 --fail-on-crash -w "$asan" -- "$plain" @@
    [[ $(functions) == "copy_name look_up" ]]
    before=$(count_entries out/crashes)
    run -3 afl-fuzz -i - -o out -s 1 -E 500 --fail-on-crash -w "$asan" -- "$plain" @@
    (($(count_entries out/crashes) == before))
}

@test "-w takes a sanitizer build without instrumentation, and shares a file that -f names" {
    asan=$(TARGET_CC=clang compile_target quiet_overflows -O1 -g -fsanitize=address)
    make_seeds in "iaibic.." NAME
    afl-fuzz -i in -o out -s 1 -E 100 -w "$asan" -f given -- "$plain" given
    [[ $(functions) == copy_name* ]]
}

@test "a missing -w build is refused before anything is written" {
    run -1 afl-fuzz -i in -o out -w ./missing -- "$plain" @@
    [[ $output == *"./missing"* && ! -e out ]]
}

@test "the summary gives the result, also after an error" {
    make_seeds in a '!abort'
    program=$(compile_target triage_bugs -O1)
    run -3 afl-fuzz -i in -o 'o"ut' -s 1 -E 50 --fail-on-crash --summary new/s.json -- "$program" @@
    [[ $(json '[j["exit_status"], j["runs"], j["error"]]' <new/s.json) == "[3, 50, None]" ]]
    [[ $(cat "$(json 'j["crashes"][0]' <new/s.json)") == '!abort' ]]

    run -1 afl-fuzz -i in -o out --summary s.json -- /bin/true
    [[ $(json 'j["error"]' <s.json) == "No instrumentation detected" ]]
}

@test "a program that cannot start costs no earlier run its queue" {
    afl-fuzz -i in -o out -s 1 -E 500 -- "$plain" @@
    before=$(ls out/queue)
    run -1 afl-fuzz -i in -o out -- /bin/true
    [[ $(ls out/queue) == "$before" ]]
}

@test "afl-replay tells a pass, a hang and a crash apart, with or without instrumentation" {
    for program in "$(compile_target unruly)" "$(TARGET_CC=clang compile_target unruly)"; do
        rm -rf corpus bad
        make_seeds corpus a ""
        run -0 afl-replay -i corpus -- "$program" @@
        [[ $output == "2 inputs: 0 crashes, 0 hangs." ]]
        make_seeds bad hang
        run -4 afl-replay -i corpus -i bad -t 300 -- "$program"
        make_seeds bad hang abort
        run -3 --separate-stderr afl-replay -i corpus -i bad -t 300 --json -- "$program" @@
        [[ $(json 'j["crashes"] + j["hangs"]' <<<"$output") == "['bad/seed1', 'bad/seed0']" ]]
    done
}

@test "a program that cannot be loaded passes no check" {
    echo 'int f(void) { return 0; }' | clang -x c - -shared -o libgone.so
    echo 'int f(void); int main(void) { return f(); }' | clang -x c - -L. -lgone -o broken
    mkdir -p old/crashes && echo a >old/crashes/id:000000
    for command in "afl-replay -i in -- ./broken" "afl-triage old -- ./broken" \
        "afl-fuzz -i in -o out -E 100 -w ./broken -- $plain @@"; do
        run -1 bash -c "$command"
        [[ $output == *libgone.so* ]]
    done
}

@test "a leak is a crash when the user asks for that" {
    echo 'void *volatile p; int main(void) { for (int i = 0; i < 9; i++) p = malloc(7); p = 0; }' |
        clang -include stdlib.h -fsanitize=address -x c - -o leaky
    run -0 afl-replay -i in -- ./leaky
    ASAN_OPTIONS=detect_leaks=1 run -3 afl-replay -i in -- ./leaky
}
