#!/usr/bin/env bats
# What is committed is enough to build and install.

export BATS_TEST_TIMEOUT=600
load ../e2e/helpers
load ../e2e/installed

@test "a clone's demo finds bugs, with nothing of ours on PATH" {
    git clone -q "file://$ROOT" clone
    PATH=$SYSTEM_PATH make -C clone demo | tee shown
    grep -E 'crash files?: [1-9] bug' shown
}

@test "a clone builds, installs, compiles and fuzzes" {
    git clone -q "file://$ROOT" clone
    make -s -C clone -j "$(nproc)" install PREFIX="$PWD/prefix"
    rm -rf clone
    compile_and_fuzz "$PWD/prefix/bin"
}
