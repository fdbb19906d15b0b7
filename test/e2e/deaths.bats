#!/usr/bin/env bats
# A run that died is never forgotten, and no death is invented.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    make_seeds in seed
}

# fuzz EXECUTOR HABIT RUNS: a campaign on test/targets/fickle.c, whose messages go to ./said.
fuzz() {
    local flags=()
    [[ $1 != persistent ]] || flags=(-DPERSISTENT)
    rm -rf out lock runs starts
    afl-fuzz -i in -o out -s 1 -E "$3" --executor "$1" \
        -- "$(compile_target fickle "${flags[@]}")" "$2" >said 2>&1
}

findings() {
    find out/crashes out/unconfirmed -maxdepth 1 -name 'id:*' 2>/dev/null | wc -l
}

@test "a crash that its own lock file hides is kept with its last words, under every executor" {
    for executor in reset persistent fork exec; do
        echo "$executor"
        fuzz "$executor" lock 600
        [[ $(findings) -eq 1 && $(stat_of out total_crashes) -eq 1 ]]
        grep -q "signal 6" out/reports/*
        grep -qx "died holding the lock" out/reports/*
    done
}

@test "a crash that does not repeat is counted, summed up and listed by triage" {
    NTH=100 fuzz reset nth 300
    [[ $(count_entries out/unconfirmed) -eq 1 && $(stat_of out unconfirmed) -eq 1 ]]
    grep -q "WARNING: The program died of signal 6" said
    grep -q "1 other crash in out/unconfirmed" said
    run ! grep "No crashes" said

    NTH=100 run afl-triage out
    [[ $output == *unconfirmed/id:000000*reports/report-000000-unconfirmed.txt* ]]
}

@test "whichever run dies, it is kept: the seed's, a check's, a calibration's or a mutant's" {
    make_seeds in seed other
    for executor in reset persistent; do
        for nth in {1..45} 80 81 82 83 150; do
            echo "$executor $nth"
            NTH=$nth fuzz "$executor" nth 200
            grep -qx "died this once" out/reports/*
        done
    done
}

@test "a sanitizer's report is kept from the one run that gave it" {
    AFL_USE_ASAN=1 fuzz reset overflow-once 300
    [[ $(findings) -eq 1 ]]
    grep -q "AddressSanitizer: heap-buffer-overflow" out/reports/*
}

@test "a sanitizer's finding is a crash even if the program turns aborts into exits" {
    make_seeds in seed X
    for executor in reset persistent fork exec; do
        AFL_USE_ASAN=1 fuzz "$executor" tidy 20
        [[ $(count_entries out/crashes) -eq 1 ]]
    done
}

@test "of a flood on stderr, the end is kept" {
    make_seeds in seed X
    fuzz reset chatter 20
    [[ $(tail -n 1 out/reports/report-000000.txt) == "line 499999" ]]
    [[ $(wc -c <out/reports/report-000000.txt) -lt 40000 ]]
}

@test "a program that limits its files gets no crash from our keeping its stderr" {
    for habit in small-files checked-writes; do
        for executor in reset persistent fork exec; do
            echo "$habit $executor"
            fuzz "$executor" "$habit" 50
            [[ $(count_entries out/crashes) -eq 0 && $(findings) -le 1 ]]
            grep -q "limits the size of files" said
        done
    done
}

@test "a program that limits its files keeps the deaths that are its own" {
    for executor in reset fork exec; do
        echo "$executor"
        fuzz "$executor" outgrow-once 50
        [[ $(findings) -eq 1 ]]
        grep -q "signal 25" out/reports/*
    done
    make_seeds in seed X
    for executor in reset fork exec; do
        fuzz "$executor" roomy-limit 50
        grep -qx "died within the limit" out/reports/report-000000.txt
        run ! grep "limits the size of files" said
    done
}

@test "what a run writes through /dev/stderr is in its report, and no other run's words are" {
    for executor in reset fork exec; do
        echo "$executor"
        fuzz "$executor" reopen-w 600
        [[ $(tail -n 1 out/reports/report-000000.txt) == "last words" ]]
        run ! grep "goes well" out/reports/*
        fuzz "$executor" reopen-a 600
        [[ $(tail -n 2 out/reports/report-000000.txt | xargs) == "first last words" ]]
        run ! grep "goes well" out/reports/*
    done
}

@test "a file that is named after the process does not meet the next run" {
    fuzz reset own-file 100
    [[ $(stat_of out total_crashes) -eq 0 ]]
}

@test "a program that dies on some starts, before it has an input, gets a warning and no crash" {
    for executor in reset fork exec; do
        echo "$executor"
        fuzz "$executor" false-starts 100
        [[ $(stat_of out total_crashes) -eq 0 && $(stat_of out execs_done) -eq 100 ]]
        grep -q "dies on some starts" said
    done
}

@test "the automatic timeout fits a process's first run, however quick the later ones" {
    for executor in reset persistent; do
        echo "$executor"
        rm -rf out
        flags=()
        [[ $executor == reset ]] || flags=(-DPERSISTENT)
        AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i in -o out -E 100000 \
            -- "$(compile_target fickle "${flags[@]}")" cold
        [[ $(stat_of out executor) == "$executor" && $(stat_of out exec_timeout) -gt 60 ]]
        [[ $(count_entries out/crashes) -eq 1 ]]
    done
}
