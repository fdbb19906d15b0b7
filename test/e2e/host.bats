#!/usr/bin/env bats
# What differs between hosts: core limits, fixed addresses and the age of the headers.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

# contained COMMAND...: runs it where addresses cannot be fixed.
contained() {
    "$(TARGET_CC=cc compile_target container)" "$@"
}

@test "every executor gives the program the one core limit that stops a piped handler" {
    [[ $(ulimit -H -c) != 0 ]] || skip "the hard core limit is 0"
    for soft in 0 "$(ulimit -H -c)"; do
        ulimit -S -c "$soft"
        for executor in auto fork exec; do
            rm -rf seen out
            afl-fuzz -i in -o out -s 1 -E 20 --executor "$executor" -- "$(compile_target host)" seen
            [[ $(<seen) == core=1 ]]
        done
    done
}

@test "a container that keeps addresses random gets a warning" {
    [[ $(</proc/sys/kernel/randomize_va_space) != 0 ]] || skip "addresses are never random here"
    run -0 contained afl-fuzz -i in -o out -s 1 -E 20 -- "$(compile_target host)"
    [[ $output == *"WARNING: Address randomisation cannot be turned off"* ]]
}

@test "random addresses change neither a campaign's queue nor its stability and cmp record" {
    for compiler in afl-clang-fast afl-gcc; do
        program=$(TARGET_CC=$compiler compile_target stages_bugs)
        for executor in auto fork exec; do
            rm -rf fixed random
            options=(-i in -s 1 -E 600 --executor "$executor" -- "$program" branch @@)
            afl-fuzz -o fixed "${options[@]}"
            contained afl-fuzz -o random "${options[@]}"
            (($(count_entries fixed/queue) > 3))
            diff <(contents fixed/queue) <(contents random/queue)
            [[ $(stat_of random stability) == 100.00% ]]
            for key in executor max_cmp_bytes; do
                value=$(stat_of fixed "$key")
                [[ $(stat_of random "$key") == "$value" ]]
            done
        done
    done
}

@test "random addresses do not split a bug, with or without symbols" {
    overflow=$(printf '(%.0s' {1..3000})
    write_numbered out/crashes 'id:00000#' '!null' '((!null' '!abort' ' !abort' "$overflow"{,a,b}
    for flag in -g -s; do
        program=$(compile_target triage_bugs -O1 "$flag")
        contained afl-triage --json --minimise 0 out -- "$program" @@ >random.json
        afl-triage --json --minimise 0 out -- "$program" @@ >fixed.json
        groups='sorted((bug["kind"], bug["count"]) for bug in j["bugs"])'
        [[ $(json "$groups" <random.json) == *"('abort', 2)"*"('stack-overflow', 3)]" ]]
        [[ $(json "$groups" <random.json) == "$(json "$groups" <fixed.json)" ]]
    done
}

@test "random addresses do not split a bug in generated code, or keep it from being minimised" {
    write_numbered out/crashes 'id:00000#' Jump Jumps Jumped
    contained afl-triage --json out -- "$(compile_target host)" >bugs.json
    [[ $(json '[bug["count"] for bug in j["bugs"]]' <bugs.json) == '[3]' ]]
    [[ $(cat "$(json 'j["bugs"][0]["input"]' <bugs.json)") == J ]]
}

@test "the lint refuses a name that Linux 5.4 lacks, unless its fallback is included" {
    uses() {
        printf '#include %s\nlong value = %s;\n' "$@" >use.c
        "$ROOT/scripts/check-linux-names" use.c
    }
    uses '<sys/syscall.h>' SYS_openat
    uses '<fcntl.h>' O_RDONLY
    uses '"protocol/syscall.h"' 'SYS_faccessat2 + SYS_close_range'
    run -1 uses '<sys/syscall.h>' SYS_close_range
    [[ $output == *"use.c: include protocol/syscall.h"* ]]

    grep -qw SYS_openat2 <(cc -E -dM -include sys/syscall.h - </dev/null) || skip "old headers"
    run -1 uses '<sys/syscall.h>' SYS_openat2
    [[ $output == *"may lack SYS_openat2"* ]]
    run -1 uses '<linux/openat2.h>' RESOLVE_BENEATH
    [[ $output == *"may lack RESOLVE_BENEATH"* ]]
}
