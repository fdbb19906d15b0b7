#!/usr/bin/env bats
# The output folder as scripts and users meet it: layout, reuse, resume and failed writes.
# shellcheck disable=SC2154 # fuzzing.bash sets $bugs

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

teardown() {
    if [[ -n ${fuzzer:-} ]]; then
        kill_fuzzer
    fi
}

# start_fuzzer OPTION...: runs a campaign in the background until kill_fuzzer. Its log goes through
# a pipe, which no file size limit applies to.
start_fuzzer() {
    afl-fuzz -s 1 -V 60 "$@" -- "$bugs" branch @@ > >(cat >log 3>&-) 2>&1 3>&- &
    fuzzer=$!
}

kill_fuzzer() {
    kill -KILL "$fuzzer"
    wait "$fuzzer" || true
    fuzzer=
}

# wait_for PATTERN: until some path matches, or the fuzzer has died.
wait_for() {
    until has_file "$1"; do
        kill -0 "$fuzzer"
        sleep 0.02
    done
}

assert_ids_have_no_gaps() {
    diff <(cd "$1" && printf '%.9s\n' id:*) <(seq -f 'id:%06g' 0 $(($(count_entries "$1") - 1)))
}

@test "a campaign leaves AFL's layout, names and modes" {
    fuzz branch 3000
    [[ $(stat -c %a out out/{queue,crashes,hangs,pareto} | sort -u) == 700 ]]
    [[ $(stat -c %a out/{cmdline,fuzz_bitmap,mobfuzz_state} out/queue/id:000001* | sort -u) == 600 ]]
    [[ $(stat -c %s out/fuzz_bitmap) == 65536 ]]
    [[ $(<out/cmdline) == "$bugs"$'\nbranch\n@@' ]]
    [[ ! -e out/crashes/README.txt ]]

    assert_ids_have_no_gaps out/queue
    local path
    for path in out/queue/*; do
        [[ $path =~ /id:[0-9]{6},(orig:seed0|src:[0-9]{6}(\+[0-9]{6})?,op:[a-zA-Z0-9_]+(,.+)?)$ ]]
    done
    [[ $(stat_of out paths_total) == $(count_entries out/queue) ]]
    (($(stat_of out paths_favored) + $(count_entries out/queue/.state/redundant_edges) == \
        $(count_entries out/queue)))
}

@test "pareto/ is the front that afl-showmap's counters give" {
    fuzz branch 3000
    local path
    for path in out/queue/id:*; do
        printf '%s ' "${path##*/}"
        afl-showmap -q --counters -o /dev/null -- "$bugs" branch "$path" 2>&1 | tail -n 1
    done >counters
    awk -F '[ =]' '{ name[NR] = $1; work[NR] = $3; stack[NR] = $5; cmp[NR] = $7 }
        END {
            for (i = 1; i <= NR; i++) {
                beaten = 0
                for (j = 1; j <= NR; j++)
                    if (work[j] <= work[i] && stack[j] >= stack[i] && cmp[j] >= cmp[i] &&
                        (j < i || work[j] < work[i] || stack[j] > stack[i] || cmp[j] > cmp[i]))
                        beaten = 1
                if (!beaten)
                    print name[i]
            }
        }' counters >front
    (($(wc -l <front) > 1))
    diff front <(ls out/pareto)
}

@test "seeds in sub-folders, behind links and with odd names are used, and bad ones skipped" {
    mkdir in/sub
    printf one >"in/sub/a b, grün"
    printf two >elsewhere
    ln -s ../elsewhere in/link
    ln -s .. in/sub/loop
    : >in/empty
    truncate -s 2M in/large
    run -0 fuzz branch 100
    [[ $output == *"in/large: it is larger than"* ]]
    diff <(cd out/queue && printf '%s\n' *orig*) - <<'END'
id:000000,orig:link
id:000001,orig:seed0
id:000002,orig:a b, grün
END
}

@test "a fresh start sets a short run's crashes aside, and refuses to overwrite a long run" {
    printf BUG >in/bug
    fuzz abort 100
    [[ $(sed -n 3p out/crashes/README.txt) == *"afl-fuzz -i in -o out"*" abort @@" ]]
    rm in/bug
    fuzz branch 100
    [[ $(cat out/crashes.*/id:*) == BUG* ]]
    [[ $(count_entries out/crashes) == 0 ]]

    sed -i 's/^\(start_time *: \).*/\11000/' out/fuzzer_stats
    contents out/queue >before
    run -1 fuzz branch 100
    [[ $output == *"PROGRAM ABORT : At-risk data found"*"-i -"* ]]
    diff before <(contents out/queue)
}

@test "a command line with a mistake in it costs no file" {
    fuzz branch 1000
    cp "$bugs" program
    echo '"word"' >words.dict
    mkdir links && ln -s "$PWD"/out/queue/id:* links
    cksum program words.dict in/* out/queue/id:* >before

    run -1 afl-fuzz -i in -o out -E 10 -- ./porgram
    run -1 fuzz branch 10 -B missing
    run -1 fuzz branch 10 -x missing
    IN=links run -1 fuzz branch 10
    for file in program words.dict in/seed0; do
        run -1 afl-fuzz -i in -o out -E 10 -x words.dict -f $file -- ./program branch @@
        [[ $output == *"would overwrite $file"* ]]
    done
    cksum program words.dict in/* out/queue/id:* | diff before -
}

@test "-B may name the bitmap of the run that a fresh start replaces" {
    fuzz branch 1000
    cp out/fuzz_bitmap before
    fuzz branch 10 -B out/fuzz_bitmap
    cmp before out/fuzz_bitmap
}

@test "a folder in use is refused, and after SIGKILL it resumes with every entry" {
    start_fuzzer -i in -o out
    wait_for 'out/queue/id:000005*'
    run -1 fuzz branch 100
    [[ $output == *"PROGRAM ABORT : Directory is in use"* ]]
    kill_fuzzer

    contents out/queue >before
    IN=- AFL_DISABLE_TRIM=1 fuzz branch 1000
    diff before <(contents out/queue | head -n "$(wc -l <before)")
    assert_ids_have_no_gaps out/queue
}

@test "a pruned queue with a damaged state file resumes" {
    fuzz branch 2000
    rm out/queue/id:000001*
    echo damage >>out/mobfuzz_state
    IN=- run -0 fuzz branch 1000
    [[ $output == *"mobfuzz_state: it is damaged"* ]]
    [[ $(stat_of out paths_total) == $(count_entries out/queue) ]]
    run ! has_file 'out/queue/id:000001*'
}

@test "when writes start to fail the cause is named, no entry is cut short, and it resumes" {
    start_fuzzer -i in -o out --round 1
    wait_for 'out/queue/id:000002*'
    prlimit --pid "$fuzzer" --fsize=0
    local exit_status=0
    wait "$fuzzer" || exit_status=$?
    fuzzer=
    ((exit_status == 1))
    until grep -q "File too large" log; do
        sleep 0.02
    done

    [[ -z $(find out/queue -maxdepth 1 -type f -empty) ]]
    IN=- fuzz branch 500
    assert_ids_have_no_gaps out/queue
}

@test "an output path too long for the names inside it is refused before anything is made" {
    make_seeds in a
    long=$(printf 'folder-name/%.0s' {1..320})
    run afl-fuzz -i in -o "$long" -- "$(compile_target unruly)" @@
    [[ $status == 1 && $output == *"path is too long"* && ! -e folder-name ]]
    afl-fuzz -i in -o "${long:0:3500}" -S name -s 1 -E 2 -- "$(compile_target unruly)" @@
}
