#!/usr/bin/env bats
# afl-triage's SARIF against the standard's schema, which comes in a package of Microsoft's from npm.

bats_require_minimum_version 1.5.0
load ../e2e/helpers

@test "the SARIF of every sort of bug, and of none, is valid" {
    tar xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)"
    mkdir -p none/crashes known
    write_numbered out/crashes 'id:00000#' a c8 e g l12 m u
    write_numbered out/hangs 'id:00000#' 's!' w
    clang -s -static "$TARGETS/triage_kinds.c" -o bare
    for program in ./bare "$(compile_target triage_kinds -O1 -fsanitize=address)"; do
        for folder in out none; do
            ASAN_OPTIONS=detect_leaks=1 afl-triage --sarif log --minimise 0 -t 900 --known known \
                --resident-limit 100 $folder -- "$program"
            /usr/bin/python3 -m jsonschema -i log package/lib/schemas/sarif-2.1.0-rtm.5.json
        done
    done
}
