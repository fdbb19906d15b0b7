#!/usr/bin/env bats
# The course of a campaign: rounds, NIC, stages, repeating, stopping, resuming and sync.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

@test "the same -s and -E give the same queue and rounds, and another -s does not" {
    OUT=first fuzz branch 10000 --round 0.05
    fuzz branch 10000 --round 0.05
    SEED=2 OUT=other fuzz branch 10000 --round 0.05
    [[ $(count_entries out/queue) -gt 20 && $(column_of round | wc -l) -gt 7 ]]
    [[ $(contents first/queue) == "$(contents out/queue)" ]]
    [[ $(cut -d, -f1-6 first/rounds.csv) == "$(cut -d, -f1-6 out/rounds.csv)" ]]
    [[ $(contents other/queue) != "$(contents out/queue)" ]]
}

@test "the queue does not depend on the executor" {
    OUT=forked fuzz branch 1500 --executor fork
    fuzz branch 1500 --executor reset
    [[ $(contents forked/queue) == "$(contents out/queue)" ]]
}

@test "-E stops at exactly that many runs, in whichever stage" {
    for runs in 1 5 12 257 1000; do
        OUT=out$runs fuzz branch "$runs"
        [[ $(stat_of "out$runs" execs_done) == "$runs" ]]
    done
}

@test "a seed that is a hundred times as slow does not take over the campaign" {
    make_seeds in "hello, world" "Slow, world"
    fuzz tar-pit 20000
    # A slow run takes a virtual millisecond, so an even split would take 10,000.
    virtual_ms=$(stat_of out stage_ms | tr ' =' '\n' | awk '{ sum += $1 } END { print sum }')
    ((virtual_ms > 200 && virtual_ms < 1500))
}

@test "a real drop in speed starts NIC, unless --no-nic" {
    compile_bugs_without_cmp
    make_seeds in BUF
    fuzz slow-down 10000 -d --round 0.005 --objectives speed
    column_of nic | grep -q 1
    [[ $(stat_of out nic_runs) -gt 0 && $(stat_of out nic_execs) -gt 0 ]]
    paste <(column_of speed) <(column_of nic) |
        awk '$2 == 1 && $1 >= 0.85 * before { exit 1 } { before = $1 }'

    OUT=without fuzz slow-down 10000 -d --round 0.005 --objectives speed --no-nic
    [[ $(stat_of without nic_execs) == 0 ]]
}

@test "a round gives the mean of an objective that is not pursued" {
    fuzz branch 1500 --round 0.005 --objectives speed
    for objective in stack cmp; do
        column_of "$objective" | grep -q '^[1-9]'
    done
}

# Its front joins the queue whatever it holds, so only a new edge shows that NIC has found something.
# The campaign must span several rounds, or NIC starts only once havoc has left it nothing to find.
@test "NIC finds new edges, and they join the queue" {
    compile_bugs_without_cmp
    local campaign="fuzz scatter 5000 -d --round 0.005 --nic-threshold -0.001"
    FIND='queue/*op:nic*+cov' finds_in 3 "$campaign" "$campaign --no-nic"
    (($(stat_of try1 nic_finds) == $(find try1/queue -maxdepth 1 -name '*op:nic*' | wc -l)))
}

@test "the pioneer stage plays every combination once, all objectives first" {
    for policy in adaptive paper; do
        fuzz branch 1500 --round 0.001 --policy "$policy"
        [[ $(column_of combination | head -n 1) == speed+stack+cmp ]]
        [[ $(column_of combination | head -n 7 | sort -u | wc -l) == 7 ]]
    done
}

@test "the uniform policy varies its combination, and off keeps one" {
    fuzz branch 1500 --round 0.001 --policy uniform
    [[ $(column_of combination | sort -u | wc -l) -gt 2 ]]
    fuzz branch 1500 --round 0.001 --policy off
    [[ $(column_of combination | sort -u | wc -l) == 1 && $(count_entries out/queue) -gt 10 ]]
}

@test "pareto/ holds copies of queue entries" {
    fuzz branch 5000
    [[ $(count_entries out/pareto) -gt 1 ]]
    for entry in out/pareto/id:*; do
        cmp "$entry" "out/queue/${entry##*/}"
    done
}

@test "-D finishes every step although rounds interrupt it, and -d runs none" {
    compile_bugs_without_cmp
    make_seeds in "Bxx"
    fuzz abort 8000 -D --round 0.02
    has_file 'out/queue/*op:arith8,pos:1,val:-35*'
    has_file 'out/queue/.state/deterministic_done/id:000000,orig:seed0'

    OUT=none fuzz branch 5000 -d
    has_file 'none/queue/*op:havoc*'
    run ! has_file 'none/queue/*pos:*'
}

@test "-M name:n/m divides the deterministic stage between instances" {
    for share in 1 2; do
        OUT=out$share fuzz branch 500 -D -M "main:$share/2"
    done
    [[ $(find out1 out2 -name '*src:000000,op:flip*' -printf '%H\n' | sort -u | wc -l) == 1 ]]
}

@test "-B leaves out what the bitmap has seen" {
    OUT=first fuzz abort 100 --objectives speed
    fuzz abort 100 --objectives speed -B first/fuzz_bitmap
    cmp first/fuzz_bitmap out/fuzz_bitmap
    OUT=rich fuzz branch 20000 --objectives speed
    OUT=after fuzz branch 1000 --objectives speed -B rich/fuzz_bitmap
    OUT=plain fuzz branch 1000 --objectives speed
    [[ $(count_entries after/queue) -lt $(count_entries plain/queue) ]]
}

@test "a resume keeps the queue, and goes on with its counters and rounds" {
    fuzz branch 5000 --round 0.02
    names=$(ls out/queue)
    rounds=$(column_of round | wc -l)
    IN=- fuzz branch 5000 --round 0.02
    [[ $(ls out/queue) == "$names"* && $(stat_of out execs_done) == 10000 ]]
    [[ $(column_of round | wc -l) -gt $rounds ]]
    [[ $(column_of round) == "$(seq "$(column_of round | wc -l)")" ]]
}

@test "a resume does not save a known crash again" {
    make_seeds in BUF
    fuzz abort 3000
    [[ $(count_entries out/crashes) == 1 ]]
    IN=- SEED=2 fuzz abort 3000
    [[ $(count_entries out/crashes) == 1 ]]
}

@test "an instance imports what is new from a peer and from a -F folder" {
    make_seeds foreign BUx
    mkdir -p out/peer/queue
    printf Bxx >out/peer/queue/id:000000
    printf xxx >out/peer/queue/id:000001
    AFL_IMPORT_FIRST=1 fuzz abort 20 -M main -F foreign
    [[ $(stat_of out/main paths_imported) == 2 ]]
    has_file 'out/main/queue/*sync:peer,src:000000*'
}

@test "-V, AFL_EXIT_ON_TIME, AFL_EXIT_WHEN_DONE and AFL_BENCH_JUST_ONE each end a campaign" {
    run -0 afl-fuzz -i in -o out -V 1 -- "${bugs:?}" none
    [[ $output == *"time limit"* ]]
    AFL_EXIT_ON_TIME=1 run -0 afl-fuzz -i in -o out -- "$bugs" none
    [[ $output == *AFL_EXIT_ON_TIME* ]]
    AFL_EXIT_WHEN_DONE=1 fuzz none 10000000 --round 0.01
    [[ $(stat_of out cycles_done) -gt 100 && $(stat_of out execs_done) -lt 10000000 ]]
    AFL_BENCH_JUST_ONE=1 fuzz branch 10000000
    [[ $(stat_of out pending_total) == $(($(stat_of out paths_total) - 1)) ]]
}

@test "SIGUSR1 is survived, and SIGTERM ends a campaign with status 0 and its state saved" {
    afl-fuzz -i in -o out -- "$bugs" branch @@ >log &
    fuzzer=$!
    until [[ -e out/fuzzer_stats ]]; do
        kill -0 "$fuzzer"
        sleep 0.05
    done
    rm out/mobfuzz_state
    kill -USR1 "$fuzzer"
    kill -TERM "$fuzzer"
    wait "$fuzzer"
    [[ -s out/mobfuzz_state ]]
}
