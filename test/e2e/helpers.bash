# What every end-to-end test gets from `load helpers`: our commands first on PATH, a scratch
# folder as its working folder, quiet defaults and a time limit.
#
# TEST_BIN    a folder of compiler commands to use before the checkout's, for another LLVM
# TEST_CACHE  a folder of compiled targets that several bats processes share

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BIN=${TEST_BIN:-$ROOT}
TARGETS=$ROOT/test/targets

# Only a guard against waiting for ever. A test bounds its own work with -E.
: "${BATS_TEST_TIMEOUT:=120}"

# The caller's own settings must not change a result.
unset "${!AFL_@}" "${!MOBFUZZ_@}" ASAN_OPTIONS UBSAN_OPTIONS MSAN_OPTIONS LSAN_OPTIONS
unset MAKEFLAGS MAKELEVEL MFLAGS
export AFL_NO_UI=1 AFL_NO_AFFINITY=1

# AFL++ has commands of the same names. Had one of ours not been built, a test would silently get
# theirs, so a folder of refusals stands between ours and the system's.
REFUSALS=$BATS_RUN_TMPDIR/refusals
SYSTEM_PATH=${SYSTEM_PATH:-$(tr : '\n' <<<"$PATH" | grep -vFx -e "$ROOT" -e "$ROOT/" | paste -sd :)}
export SYSTEM_PATH PATH=$BIN:$ROOT:$REFUSALS:$SYSTEM_PATH

refuse_other_afl_commands() {
    local name
    mkdir "$REFUSALS" 2>/dev/null || return 0
    for name in $(PATH=$SYSTEM_PATH compgen -c afl-); do
        printf '#!/bin/sh\necho "%s is not built: run make" >&2\nexit 127\n' "$name" \
            >"$REFUSALS/$name"
        chmod +x "$REFUSALS/$name"
    done
}
refuse_other_afl_commands

# A file that defines its own setup calls this first.
enter_scratch_folder() {
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    enter_scratch_folder
}

# compile_target NAME [FLAG...]: prints the path of test/targets/NAME.c (or .cc, .cpp) as built
# with those flags. TARGET_CC picks another compiler. The flags, the compiler and the AFL_ and
# MOBFUZZ_ variables make the key under which the whole suite shares it, so do not change the file.
#
#     target=$(AFL_USE_ASAN=1 compile_target overflow -O1)
compile_target() {
    local name=$1 source=$TARGETS/$1.c compiler=afl-clang-fast key folder
    shift
    if [[ ! -e $source ]]; then
        source=$TARGETS/$name.cc compiler=afl-clang-fast++
        [[ -e $source ]] || source=$TARGETS/$name.cpp
    fi
    compiler=${TARGET_CC:-$compiler}
    key=$({
        printf '%s\n' "$BIN" "$compiler" "$@"
        env | grep -E '^(AFL|MOBFUZZ)_' | sort
    } | cksum)
    folder=${TEST_CACHE:-$BATS_RUN_TMPDIR}/$name-${key%% *}
    if [[ ! -e $folder/$name ]]; then
        mkdir -p "$folder"
        "$compiler" "$source" "$@" -o "$folder/$name.$BASHPID" >&2 || return
        mv -n "$folder/$name.$BASHPID" "$folder/$name"
    fi
    echo "$folder/$name"
}

# stat_of OUT KEY: prints the value of KEY in OUT/fuzzer_stats, and fails if it has none.
stat_of() {
    grep -E "^$2 *: " "$1/fuzzer_stats" | sed 's/^[^:]*: //' | grep ''
}

# count_entries FOLDER: prints how many id:* files a queue, crashes or hangs folder holds.
count_entries() {
    find "$1" -maxdepth 1 -name 'id:*' -printf . | wc -c
}

# write_numbered FOLDER NAME TEXT...: writes each text to a file, whose number replaces NAME's #.
write_numbered() {
    local folder=$1 name=$2 text number=0
    shift 2
    mkdir -p "$folder"
    for text in "$@"; do
        printf '%s' "$text" >"$folder/${name/\#/$number}"
        number=$((number + 1))
    done
}

# make_seeds FOLDER TEXT...
make_seeds() {
    write_numbered "$1" 'seed#' "${@:2}"
}

# Skips the test unless AFL++ is installed.
require_aflpp() {
    aflpp afl-cc --version >/dev/null 2>&1 || skip "AFL++ is not installed"
}

# aflpp COMMAND [ARGUMENT...]: runs one of AFL++'s commands, with none of ours in its way.
aflpp() {
    PATH=$SYSTEM_PATH AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 "$@"
}

# eventually COMMAND...: waits until it succeeds. The test's time limit ends the wait.
eventually() {
    until "$@"; do sleep 0.02; done
}

# has_ended PID
has_ended() {
    [[ ! -e /proc/$1 || $(cut -d' ' -f3 "/proc/$1/stat" 2>/dev/null) == Z ]]
}

# is_gone PID: true if the process ends within ten seconds.
is_gone() {
    for _ in {1..500}; do
        ! has_ended "$1" || return 0
        sleep 0.02
    done
    return 1
}

# json EXPRESSION: prints a Python expression over j, the JSON on standard input.
json() {
    python3 -c 'import json, sys; j = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"
}

# For a test that preloads a library into our own commands, or limits their memory.
skip_if_sanitized() {
    [[ -z ${TEST_SANITIZED:-} ]] || skip "the fuzzer is built with ASan"
}
