#!/usr/bin/env bats
# Projects that drive AFL from a script. Each test gives that project's command line, bounded by
# -s and -E or by a signal, and reads the results in that project's way.

load helpers
load fuzzing

BOUND=(-s 1 -E 20000)

setup() {
    enter_scratch_folder
    make_seeds in " hello" # one bit from the crash, so that no test here depends on luck
    driver=$(compile_target consumers_driver)
    fuzzer=
}

teardown() {
    if [[ -n $fuzzer ]]; then
        stop_fuzzer
    fi
}

stop_fuzzer() {
    local pid=$fuzzer
    fuzzer=
    kill -TERM "$pid"
    wait "$pid"
}

wait_for_file() {
    until compgen -G "$1" >/dev/null; do
        kill -0 "$fuzzer"
        sleep 0.05
    done
}

# build_with_guards OUTPUT [FLAG...]: instruments with plain clang, and links our runtime by hand.
build_with_guards() {
    local output=$1 clang
    shift
    clang=$("${LLVM_CONFIG:-llvm-config}" --bindir)/clang
    "$clang" -O1 -fsanitize-coverage=trace-pc-guard "$@" -c "$TARGETS/consumers_driver.c" -o guards.o
    "$clang" guards.o "$BIN/afl-llvm-rt.o" -o "$output"
}

@test "Magma with AFL: an existing output folder, -m 100M, and crashes that replay alone" {
    AS=$BIN/afl-as "$BIN/afl-clang-fast" "$TARGETS/consumers_driver.c" -o program
    mkdir findings
    AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1 \
        afl-fuzz -m 100M -i in -o findings "${BOUND[@]}" -- ./program

    crashes=(findings/crashes/id:*)
    run bash -c 'ulimit -c 0 -v 102400; exec ./program "$1"' - "${crashes[0]}"
    [[ $status == 134 ]]
    bash -c 'ulimit -v 102400; exec ./program in/seed0'
}

@test "Magma with AFL++: a CmpLog build, libAFLDriver.a, the argument -, and default/ under -S" {
    afl-clang-fast "$TARGETS/compiler_harness.c" "$BIN/libAFLDriver.a" -o program
    AFL_LLVM_CMPLOG=1 afl-clang-fast "$TARGETS/compiler_harness.c" "$BIN/libAFLDriver.a" -o cmplog
    export AFL_NO_UI=1 AFL_MAP_SIZE=256000 AFL_DRIVER_DONT_DEFER=1

    run afl-fuzz -i in -o flat -m none -c ./cmplog -d "${BOUND[@]}" -- ./program -
    [[ $status == 0 && $output == *"-c has no effect"* && $output != *"is unknown"* ]]
    (($(count_entries flat/crashes) > 0))

    afl-fuzz -i in -o findings -S default -m none -c ./cmplog -d "${BOUND[@]}" -- ./program -
    (($(count_entries findings/default/crashes) > 0))
}

@test "FuzzBench: afl-fuzz copied alone, a guard build, and one ': ' in each line of statistics" {
    build_with_guards program -DDEFERRED
    mkdir elsewhere
    cp "$ROOT/afl-fuzz" elsewhere/
    echo '"token"' >"words: a.dict"
    AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 \
        elsewhere/afl-fuzz -i in -o corpus -d -m none -x "words: a.dict" "${BOUND[@]}" \
        -- ./program 2147483647

    awk -F': ' 'NF != 2 || $2 == "" { exit 1 } /^execs_per_sec / { speed = $2 }
        END { if (speed + 0 <= 0) exit 1 }' corpus/fuzzer_stats
    (($(count_entries corpus/queue) > 1))
}

@test "ClusterFuzz: attached values, no --, tuning flags, and status 0 after a crash" {
    echo '"token"' >words
    AFL_BENCH_UNTIL_CRASH=1 AFL_SKIP_CRASHES=1 AFL_FAST_CAL=1 AFL_FORKSRV_INIT_TMOUT=30000 \
        AFL_DRIVER_STDERR_DUPLICATE_FILENAME=stderr.txt AFL_DRIVER_CLOSE_FD_MASK=3 \
        run afl-fuzz -Sdefault -iin -oout -mnone -t5000+ -xwords "-c$driver" -l2AT -pfast -L0 -Z \
        -Pexplore -abinary "${BOUND[@]}" "$driver" 2147483647
    [[ $status == 0 && $output != *"is unknown"* ]]
    [[ $(count_entries out/default/crashes) == 1 ]]
    [[ $(stat_of out/default exec_timeout) -le 5000 ]]
}

@test "ClusterFuzz: SIGTERM, a deleted queue file, -i-, its names and its keys" {
    afl-fuzz -Sdefault -iin -oout -mnone "$driver" 2147483647 >log 3>&- &
    fuzzer=$!
    wait_for_file 'out/default/queue/id:000003*'
    stop_fuzzer

    rm out/default/queue/id:000001*
    afl-fuzz -Sdefault -i- -oout -mnone "${BOUND[@]}" "$driver" 2147483647
    for path in out/default/queue/*; do
        [[ ${path##*/} =~ ^id:[0-9]{6},.+ ]]
    done
    [[ $(find out/default/queue -maxdepth 1 -name '*orig*' | wc -l) == 1 ]]
    for key in exec_timeout stability unique_crashes unique_hangs execs_done; do
        grep -Eq "^${key}[[:space:]]+: [0-9.]+%?$" out/default/fuzzer_stats
    done

    afl-showmap -otrace -mnone "$driver" - <in/seed0
    [[ -s trace && $(grep -Evc '^[0-9]{6}:[0-9]+$' trace) == 0 ]]
}

@test "ClusterFuzz: the phrases that it looks for are on standard output" {
    make_seeds bad "fine" "!" "~"
    deferred=$(compile_target consumers_driver -DHANGS -DDEFERRED)
    AFL_HANG_TMOUT=200 afl-fuzz -ibad -oout -mnone -t200+ -E30 "$deferred" >log 2>/dev/null
    grep -Eq "Test case 'id:[0-9]+,orig:seed1' results in a crash" log
    grep -Eq "Test case '.*seed2' results in a (hang|timeout)" log

    fails_with() {
        local pattern=$1
        shift
        if afl-fuzz -iin -oout -mnone -E100 "$@" >log 2>/dev/null; then
            return 1
        fi
        grep -Eq "$pattern" log
    }
    fails_with 'PROGRAM ABORT :.*No instrumentation detected' /bin/true
    fails_with 'target binary (crashed|terminated)' "$deferred" in/seed0
    printf '!' >always
    fails_with 'program crashed with one of the test cases provided' "$driver" always
}

@test "afl-cov: a live fuzzer_pid, plot_data's columns, and a cov/ folder that survives a resume" {
    afl-fuzz -i in -o out -- "$driver" >log 3>&- &
    fuzzer=$!
    wait_for_file out/fuzzer_stats
    [[ $(<out/fuzzer_stats) =~ fuzzer_pid[[:space:]]+:[[:space:]]+([0-9]+) ]]
    [[ ${BASH_REMATCH[1]} == "$fuzzer" ]]
    mkdir out/cov
    stop_fuzzer

    printf '1700000000, 0' >>out/plot_data # as a kill in the middle of a row would leave it
    afl-fuzz -i - -o out "${BOUND[@]}" -- "$driver"
    [[ -d out/cov && $(grep -c '^#' out/plot_data) == 1 ]]
    awk -F', ' 'NF != 11 || (NR > 1 && ($2 !~ /^[0-9]+$/ || $3 !~ /^[0-9]+$/)) { exit 1 }' \
        out/plot_data
    [[ $(tail -n 1 out/plot_data | cut -d, -f4) == " $(count_entries out/queue)" ]]
}

@test "afl-utils collect: each file in a crashes or queue folder but README.txt is a sample" {
    afl-fuzz -i in -o out "${BOUND[@]}" -- "$driver"
    [[ -f out/fuzzer_stats && $(count_entries out/crashes) -gt 0 ]]
    strays=$(find out/*crashes* out/*queue* -maxdepth 1 -type f ! -name README.txt ! -name 'id:*')
    [[ -z $strays ]]
}

@test "afl-utils multicore and stats: instances under nohup, -i -, and keys found by substring" {
    echo '"token"' >words
    options=(-t 200+ -m 150 -x words -s 1 -E 300 -o sync)
    nohup afl-fuzz -f input000 -i in "${options[@]}" -M NAME000 -- "$driver" input000 >log 2>&1
    nohup afl-fuzz -f input001 -i in "${options[@]}" -d -S NAME001 -- "$driver" input001 >log 2>&1
    nohup afl-fuzz -f input001 -i - "${options[@]}" -S NAME001 -- "$driver" input001 >log 2>&1

    for key in fuzzer_pid execs_done execs_per_sec paths_total paths_favored pending_favs \
        pending_total unique_crashes unique_hangs; do
        [[ $(grep "$key" sync/NAME001/fuzzer_stats | cut -c20-) =~ ^\ [0-9.]+$ ]]
    done
    [[ $(grep afl_banner sync/NAME000/fuzzer_stats | cut -c21-) == NAME000 ]]
}

@test "casr-afl: an instance's cmdline, split at white space, repeats its crashes" {
    make_seeds in "hello" "!"
    afl-fuzz -i in -o out -M main -s 1 -E 300 -- "$driver" @@
    crashes=(out/main/crashes/id:*)
    mapfile -t words <out/main/cmdline
    [[ ${words[*]} == "$driver @@" ]]
    ulimit -c 0
    run "${words[@]/@@/${crashes[0]}}"
    [[ $status == 134 ]]
}

@test "python-afl: a script, a late greeting, unannounced stops and SIGUSR1 as a crash" {
    cc "$TARGETS/consumers_interpreter.c" -o interpreter
    printf '#!%s\n' "$PWD/interpreter" >script
    chmod +x script
    FIND="crashes/id:*sig:$(kill -l USR1)*" AFL_SKIP_BIN_CHECK=1 AFL_DUMB_FORKSRV=1 \
        finds_at_least 3 "afl-fuzz -i in -o \$OUT -s \$SEED -E 20000 -- ./script"
    [[ $(head -qc 1 try?/crashes/id:*) =~ ^!+$ ]]
    (($(count_entries try1/queue) > 4))
}

@test "afl.rs: a guard build whose loop reads standard input to the end in every turn" {
    build_with_guards program
    afl-fuzz -i in -o out "${BOUND[@]}" -- ./program
    [[ $(stat_of out target_mode) == *persistent* && $(stat_of out stability) == 100.00% ]]
    (($(count_entries out/queue) > 10))
    crashes=(out/crashes/id:*sig:06*)
    [[ $(head -c 1 "${crashes[0]}") == '!' ]]
}

@test "AFL's afl-whatsup: the statistics run as shell, whatever the banner and arguments hold" {
    # shellcheck disable=SC2016,SC1003 # it must stay text
    text='$(touch ran) `touch ran` "; touch ran; \'
    afl-fuzz -i in -o out -T "$text"$'\ntouch ran' -E 100 -- "$driver" - "$text"
    sed 's/[ ]*:[ ]*/="/;s/$/"/' out/fuzzer_stats >stats.sh
    [[ $(sh -ec '. ./stats.sh; echo "$execs_done"') == 100 ]]
    [[ ! -e ran ]]
}
