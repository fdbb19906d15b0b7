#!/usr/bin/env bats
# The same commands on clang's libFuzzer and on ours must give the same statuses and files.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

bats_require_minimum_version 1.5.0
load helpers
load libfuzzer

setup() {
    enter_scratch_folder
    THEIRS=$(TARGET_CC=clang faults_harness "$(sanitizers)") || skip "clang has no libFuzzer"
    OURS=$(faults_harness "$(sanitizers)")
    mkdir start
}

sanitizers() {
    [[ $BATS_TEST_DESCRIPTION != *sanitizer* ]] || echo address,undefined
}

# The status, the files less the corpus that grows, and the lines that tools look for.
outcome_of() {
    local harness=$1 folder=$2 status=0
    shift 2
    rm -rf "$folder"
    cp -R start "$folder"
    (cd "$folder" && "$harness" "$@") >"$folder.log" 2>&1 </dev/null || status=$?
    echo "status $status"
    (cd "$folder" && find . -type f ! -path './grown/*' ! -name '*.log' -exec sha1sum {} + | sort)
    (cd "$folder" && find . -name '*.log' | sort)
    grep -aoE "${ONLY_LINES:-$PARSED}" "$folder.log" | sort -u || true
}

PARSED='(ERROR|SUMMARY): (libFuzzer|(Address|Leak)Sanitizer): [a-z-]+|runtime error|said on std...'
PARSED+="|artifact_prefix=.*|^Base64: .*|^Done [0-9]+ runs|INITED|^stat::[a-z_]+|^Running: .*"
PARSED+='|^Executed [^ ]+ in|fuzzing was not performed|The required directory.*|Job . exited.*'
PARSED+='|MERGE-OUTER: [0-9]+ (new )?files|did not crash|^Dictionary: .*|INFO: .* files found in .*'

# same STATUS ARGUMENT...: both end with that status, from a copy of start/, and leave the same.
same() {
    outcome_of "$THEIRS" theirs "${@:2}" >theirs.outcome &
    local theirs=$!
    outcome_of "$OURS" ours "${@:2}" >ours.outcome
    wait "$theirs"
    diff theirs.outcome ours.outcome && grep -x "status $1" ours.outcome
}

@test "a seed that aborts or exits" {
    make_seeds start/in a ABRT-1 EXIT-22
    FAULTS=ABRT same 77 -runs=0 -print_final_stats=1 in
    FAULTS=EXIT same 9 -runs=0 -error_exitcode=9 in
    FAULTS=NONE same 77 -runs=0 in
    FAULTS=ABRT same 77 -runs=2 in/seed0 in/seed1
    same 0 -runs=2 -print_final_stats=1 in/seed0 in/seed1
    same 0 -runs=1 in
}

@test "a wild pointer" {
    make_seeds start/in SEGV
    ONLY_LINES='artifact_prefix=.*' FAULTS=SEGV same 1 -runs=0 in
}

@test "a timeout and too much memory" {
    make_seeds start/in HANG FILL
    FAULTS=HANG same 70 -runs=0 -timeout=1 in
    FAULTS=FILL same 71 -runs=0 -rss_limit_mb=100 in
}

@test "what a sanitizer finds" {
    make_seeds start/in HEAP LEAK HUGE WRAP
    FAULTS=HEAP same 1 -runs=0 in
    FAULTS=LEAK same 77 -runs=0 in
    FAULTS=HUGE same 71 -runs=0 -malloc_limit_mb=50 in
    FAULTS=WRAP same 0 -runs=0 in
    FAULTS=LEAK same 77 -runs=1 in/seed1
    FAULTS=HEAP ASAN_OPTIONS+=:exitcode=5 same 5 -runs=0 -close_fd_mask=3 in
    ONLY_LINES=Done FAULTS=LEAK ASAN_OPTIONS+=:detect_leaks=0 same 0 -runs=0 in
}

@test "where findings go" {
    make_seeds start/in ABRT
    mkdir start/found
    export FAULTS=ABRT
    same 77 -runs=0 -artifact_prefix=found/ in
    same 77 -runs=0 -artifact_prefix=found/x- in
    same 77 -runs=0 -exact_artifact_path=found/it in
    same 77 -runs=0 -artifact_prefix=new/deep/ -create_missing_dirs=1 in
    same 1 -runs=0 -artifact_prefix=missing/ in
    same 1 -runs=0 missing
}

@test "fuzzing up to a limit, and the harness's output" {
    make_seeds start/in TALK
    mkdir start/grown
    printf '"ab"\nname="\\x00c"\n' >start/tokens
    ONLY_LINES="$PARSED|INFO: Loaded 1 modules|INFO: seed corpus: .* rss:" \
        same 0 -runs=1000 -seed=1 -dict=tokens -print_final_stats=1 grown in
    is_named_by_content ours/grown
    for mask in 0 1 2 3; do
        FAULTS=TALK same 0 -runs=0 -close_fd_mask=$mask in
    done
    ONLY_LINES=none same 1 -runs=0 -dict=missing in
    ONLY_LINES=Usage: same 0 -help=1
}

@test "a merge" {
    make_seeds start/first xx
    make_seeds start/more xx yy ABRTxx
    make_seeds start/more/below ab
    ONLY_LINES='MERGE-OUTER: [0-9]+ (new )?files|artifact_prefix=.*' FAULTS=ABRT same 0 -merge=1 first more
    [[ $(cat ours/first/*) == @(abxx|xxab) ]]
    same 0 -merge=1 first
}

@test "minimising a crash" {
    printf ABRT-and-more >start/crash
    ONLY_LINES='minimize beyond.*' FAULTS=ABRT same 0 -minimize_crash=1 -runs=2000 -seed=1 \
        -exact_artifact_path=small crash
    [[ $(<ours/small) == ABRT ]]
    ONLY_LINES='did not crash' same 1 -minimize_crash=1 -runs=10 crash
}

@test "jobs" {
    make_seeds start/in ABRT
    same 0 -jobs=3 -workers=2 -runs=0 in
    FAULTS=ABRT same 1 -jobs=2 -workers=2 -runs=0 in
}
