# make install, make deps, the demo and the test runner itself.

load helpers

# Prints a PATH that holds only the given commands.
path_with_only() {
    local name
    mkdir -p only
    for name in "$@"; do
        ln -s "$(command -v "$name")" only/
    done
    echo "$PWD/only"
}

# Lets install-deps see a user's machine with no compiler, whose sudo only logs what it is asked.
bare_debian_path() {
    path_with_only bash seq sort dirname
    printf '#!/bin/sh\necho 1000\n' >only/id
    printf '#!/bin/sh\necho "$*" >>sudo.log\n' >only/sudo
    printf '#!/bin/sh\n' | tee only/apt-get >only/apt-cache
    chmod +x only/{id,sudo,apt-get,apt-cache}
}

@test "an installed tree compiles and fuzzes after it has been moved" {
    make -s -C "$ROOT" -o all install DESTDIR="$PWD/staging area" PREFIX=/opt/mobfuzz
    mv "staging area/opt/mobfuzz" moved
    moved/bin/afl-clang-fast "$ROOT/examples/calculator.c" -o calculator
    moved/bin/afl-mobfuzz -i moved/share/afl/testcases/text -o out -s 1 -E 2000 -- ./calculator @@
    [ "$(count_entries out/queue)" -gt 1 ]
    [ -e moved/lib/afl/libdislocator.so ]
    [ -d moved/share/afl/dictionaries ]
    [ -e moved/share/doc/mobfuzz/docs/development.md ]
}

@test "make install leaves out no command" {
    make -s -C "$ROOT" -o all install PREFIX="$PWD/prefix"
    diff <(find "$ROOT/" -maxdepth 1 -name 'afl-*' ! -name '*.*' -printf '%f\n' | sort) \
        <(find prefix/bin -mindepth 1 ! -name afl-slurm -printf '%f\n' | sort)
}

@test "make deps does nothing when all is there" {
    mkdir fakes
    printf '#!/bin/sh\necho "$*"\nexit 1\n' | tee fakes/sudo >fakes/apt-get
    chmod +x fakes/*
    PATH=$PWD/fakes:$PATH run make -s -C "$ROOT" -o all deps all
    [ "$status" -eq 0 ]
    [ "$output" = "" ]
}

@test "a mere build installs a compiler through sudo, and no test tools" {
    PATH=$(bare_debian_path) "$ROOT/scripts/install-deps" build
    grep -E 'apt-get install .* clang .*libxxhash-dev llvm llvm-dev' sudo.log
    [[ $(<sudo.log) != *bats* ]]
}

@test "without apt, what is missing is named" {
    run env PATH="$(path_with_only bash sort)" "$ROOT/scripts/install-deps" test
    [ "$status" -eq 1 ]
    [[ $output == "Please install "*bats*libcmocka-dev* ]]
}

@test "the demo finds and names planted bugs" {
    run "$ROOT/examples/demo" demo -s 1 -E 10000
    [ "$status" -eq 0 ]
    [[ $output == *"arithmetic-error in read_product at calculator.c:"* ]]
    [[ ${lines[-1]} == *" crash files: "[1-4]" bug"* ]]
}

@test "make demo builds every command that the demo runs" {
    make -n -B -C "$ROOT" demo BUILD="$PWD/build" >plan
    for name in afl-clang-fast afl-mobfuzz afl-triage libcrashtrace.so; do
        grep -E "(-o|ln -sf [^ ]+) [^ ]*$name\b" plan
    done
}

# ci_with RECIPE...: runs .ci/run and our README in a checkout whose Makefile has these lines.
ci_with() {
    mkdir -p stub/{.ci,scripts}
    cp "$ROOT/.ci/run" stub/.ci
    cp "$ROOT/README.md" stub
    cp "$ROOT/scripts/install-deps" stub/scripts
    printf '%s\n' '.PHONY: clean deps demo test lint' "$@" >stub/Makefile
    stub/.ci/run
}

@test "CI runs the README's commands and the lint, with nothing of ours on PATH" {
    run ci_with 'clean deps demo lint: ; @! command -v afl-triage && echo $@ >>goals' \
        'test: ; @echo $@ >>goals; echo 5 passed, 0 failed, 1 skipped'
    [ "$status" -eq 0 ]
    [ "${lines[-1]}" = "7 passed, 0 failed" ]
    [ "$(xargs <stub/goals)" = "clean deps demo deps test deps lint" ]
}

@test "CI counts every failure, also of tests that report nothing" {
    run ci_with 'demo lint: ; @false' 'test: ; @echo 5 passed, 2 failed; false'
    [ "$status" -eq 1 ]
    [ "${lines[-1]}" = "5 passed, 4 failed" ]
    run ci_with 'test: ; @true'
    [ "$status" -eq 1 ]
    [ "${lines[-1]}" = "2 passed, 1 failed" ]
}

@test "the runner counts failed tests, and files that report nothing, as failures" {
    printf '@%s\n' 'test a { true; }' 'test b { false; }' 'test c { skip; }' >mixed.bats
    echo 'if then' >broken.bats
    run env -i PATH="${SYSTEM_PATH#"$BATS_LIBEXEC:"}" "$ROOT/scripts/run-tests" build \
        "$PWD/mixed.bats" "$PWD/broken.bats"
    [ "$status" -eq 1 ]
    [ "${lines[-1]}" = "1 passed, 2 failed, 1 skipped" ]
}
