#!/usr/bin/env bats
# A short campaign on each of our own parsers. `make fuzz` runs long ones.

load helpers

@test "no parser of ours fails under ASan and UBSan" {
    for source in "$ROOT"/test/fuzz/*.c; do
        name=$(basename "$source" .c)
        "$ROOT/test/fuzz/run" "${TEST_BUILD:-$ROOT/build}/fuzz/test/fuzz/$name" "$name" -s 1 -E 4000
        (($(stat_of "$name" paths_found) > 10))
    done
}
