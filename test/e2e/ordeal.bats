#!/usr/bin/env bats
# Nothing is lost or left, whenever the fuzzer is killed and whichever call fails.
# `make test-ordeal` sets ORDEAL_FULL, for 200 kills and every call rather than a sample.

load helpers

setup() {
    enter_scratch_folder
    program=$(compile_target triage_bugs -O1)
    make_seeds in "(1 + 2) and some words to trim away" "!abort"
}

# ordeal ARGUMENT...
ordeal() {
    python3 "$ROOT/test/e2e/ordeal.py" "$@" in "$program" @@ >result
    sed 's/^/# /' result >&3
}

# faults KIND STRIDE
faults() {
    skip_if_sanitized
    cc -shared -fPIC "$TARGETS/inject.c" -o inject.so
    ordeal faults "$1" "$([[ -v ORDEAL_FULL ]] && echo 1 || echo "$2")"
}

@test "after SIGKILL at any moment every entry is whole, and the counters go on" {
    ordeal kills "$([[ -v ORDEAL_FULL ]] && echo 200 || echo 9)"
}

@test "a full disk at any write is named, and leaves no half of a file" {
    faults write 5
}

@test "so is a failed rename" {
    faults rename 7
}

@test "so is a folder that has become read-only" {
    faults create 9
}

@test "a failed allocation is named or survived" {
    faults allocate 199
}
