#!/usr/bin/env bats
# A leak is a finding just when the user has asked for leak checks, by whatever route.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    # Only seed2 and seed5 leak. Those around them must not be blamed.
    make_seeds in a keep Leak a keep Realloc a
}

asan() {
    compile_target leaks -O1 -fsanitize=address "$@"
}

# crashing PROGRAM [OPTION...]: prints the names of the inputs that crash it.
crashing() {
    afl-replay -i in --json "${@:2}" -- "$1" 2>said |
        json '" ".join(sorted(name[3:] for name in j["crashes"])) or "none"'
}

finds_leaks() {
    [[ $(crashing "$@") == "seed2 seed5" ]]
}

finds_nothing() {
    [[ $(crashing "$@") == none ]]
}

@test "every variable, spelling and separator turns leak checks on and off" {
    program=$(asan)
    echo detect_leaks=yes >on
    echo 'verbosity=0 include=on' >nested
    cp on leaks.options
    finds_nothing "$program"
    for options in detect_leaks=true 'verbosity=0,detect_leaks="yes"' include=nested \
        $'detect_leaks=0\tNo-Such=1\ndetect_leaks=\'1\'' include_if_exists=%b.options \
        detect_leaks=1:malloc_context_size=0:exitcode=0 detect_leaks=1:halt_on_error=0 \
        detect_leaks=1:leak_check_at_exit=0; do
        ASAN_OPTIONS=$options finds_leaks "$program"
    done
    ASAN_OPTIONS=detect_leaks=0 LSAN_OPTIONS=detect_leaks=1 finds_leaks "$program"
    AFL_TARGET_ENV="LSAN_OPTIONS='verbosity=0 detect_leaks=1'" finds_leaks "$program"
    LSAN_OPTIONS=detect_leaks=1:leak_check_at_exit=0 finds_leaks "$program"
    ASAN_OPTIONS=include=on:detect_leaks=no finds_nothing "$program"
    ASAN_OPTIONS=detect_leaks=1 LSAN_OPTIONS=detect_leaks=false finds_nothing "$program"
}

@test "a program's own options override our defaults, and the user's override them" {
    for compiler in afl-clang-fast afl-gcc clang; do
        for macro in ASAN_DEFAULTS LSAN_DEFAULTS; do
            program=$(TARGET_CC=$compiler asan "-D$macro=\"verbosity=0 detect_leaks=true\"")
            finds_leaks "$program"
            ASAN_OPTIONS=detect_leaks=0 finds_nothing "$program"
        done
    done
    finds_nothing "$(asan '-DASAN_DEFAULTS="verbosity=0"')"
    finds_nothing "$(AFL_USE_LSAN=1 asan '-DASAN_DEFAULTS="detect_leaks=0"')"
}

@test "a build for leaks pins each on its input, in every form and under every executor" {
    for compiler in afl-clang-fast afl-gcc; do
        for sanitizers in leak address,leak; do
            for form in -DPLAIN -DLOOP "-DHARNESS -fsanitize=fuzzer"; do
                # shellcheck disable=SC2086
                program=$(TARGET_CC=$compiler compile_target leaks -O1 -fsanitize=$sanitizers $form)
                for executor in persistent fork exec; do
                    finds_leaks "$program" --executor $executor
                done
                LSAN_OPTIONS=detect_leaks=0 finds_nothing "$program"
            done
        done
    done
    finds_leaks "$(AFL_USE_LSAN=1 asan)" --executor reset
}

@test "an ASan loop makes a full check only after its first input and those that kept a block" {
    # The checker calls the first function before each check.
    cat >log.c <<'SOURCE'
#include <fcntl.h>
#include <unistd.h>
static int note(const char *byte) { return write(open("log", O_WRONLY | O_APPEND), byte, 1) != 1; }
int __lsan_is_turned_off(void) { return note("C"); }
int run(const char *data, long size);
int LLVMFuzzerTestOneInput(const char *data, long size) { return note(data) + run(data, size); }
SOURCE
    rm -r in
    make_seeds in a b keep d f g keep h i
    afl-clang-fast -c -fsanitize=address -DHARNESS -DLLVMFuzzerTestOneInput=run "$TARGETS/leaks.c"
    afl-clang-fast -fsanitize=fuzzer,address,leak leaks.o log.c
    : >log
    finds_nothing ./a.out --executor persistent
    # The process may get as far as the check at its exit.
    [[ $(<log) =~ ^aCbkCdfgkChiC?$ ]]
}

@test "a loop sees a block that a plain library got from realloc" {
    echo 'void *volatile p; void lose(void) { for (int i = 0; i < 4; i++) p = realloc(p, 9), p = 0; }' |
        clang -include stdlib.h -fPIC -shared -x c - -o liblose.so
    echo 'void lose(void); int LLVMFuzzerTestOneInput(char *s, long n) { if (*s < 97) lose(); return 0; }' >h.c
    for compiler in afl-clang-fast afl-gcc; do
        $compiler -fsanitize=fuzzer,leak h.c "$PWD/liblose.so"
        finds_leaks ./a.out --executor persistent
    done
}

@test "an ASan build that was not asked keeps reset and records no stacks" {
    echo 'int main(void) { return !strstr(getenv("ASAN_OPTIONS"), "malloc_context_size=0"); }' |
        afl-clang-fast -include stdlib.h -include string.h -fsanitize=address -x c -
    AFL_CRASH_EXITCODE=1 finds_nothing ./a.out
    AFL_CRASH_EXITCODE=1 ASAN_OPTIONS=detect_leaks=0 finds_nothing ./a.out
    run -0 afl-showmap -i in -o maps -- "$(asan)"
    [[ $output == *"Executor: reset"* ]]
}

@test "a suppressed leak is no finding" {
    echo leak:lose_blocks >known
    for sanitizers in leak address,leak; do
        for form in -DPLAIN -DLOOP; do
            program=$(compile_target leaks -O1 -fsanitize=$sanitizers $form)
            [[ $(LSAN_OPTIONS=suppressions=known:symbolize=0 crashing "$program" \
                --executor persistent) == seed5 ]]
        done
        program=$(compile_target leaks -O1 -fsanitize=$sanitizers '-DSUPPRESSIONS="leak:lose_blocks"')
        [[ $(crashing "$program") == seed5 ]]
    done
}

@test "status 23 is a crash only while leaks are checked" {
    rm -r in
    make_seeds in exit
    echo 'int main(void) { return 23; }' | afl-clang-fast -x c -
    LSAN_OPTIONS=detect_leaks=1 finds_nothing ./a.out
    finds_nothing "$(asan)"
    [[ $(ASAN_OPTIONS=detect_leaks=1 crashing "$(asan)") == seed0 ]]
}

@test "AFL++'s leak status is a crash, and its unchecked loop gets a warning" {
    require_aflpp
    aflpp env AFL_USE_LSAN=1 afl-clang-fast -DLOOP "$TARGETS/leaks.c"
    finds_leaks ./a.out
    grep -q "each gets a new process" said
    rm -r in
    make_seeds in a check-now a
    [[ $(crashing ./a.out --executor persistent) == seed1 ]]
    grep -q "only __AFL_LEAK_CHECK finds them" said
}

@test "a campaign saves a leak, and triage repeats it and blames the allocation" {
    echo leak:lose_by_realloc >known
    make_seeds start M
    export AFL_TARGET_ENV="LSAN_OPTIONS=detect_leaks=1:suppressions=$PWD/known"
    for compiler in afl-clang-fast afl-gcc; do
        for sanitizers in leak address; do
            program=$(TARGET_CC=$compiler compile_target leaks -O1 -DHARNESS \
                -fsanitize=fuzzer,$sanitizers)
            rm -rf out
            AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i start -o out -s 1 -E 20000 -t 5000 -- "$program"
            env -u AFL_TARGET_ENV afl-triage --json --minimise 0 out >bugs.json
            [[ $(json '[(b["kind"], b["function"]) for b in j["bugs"]]' <bugs.json) == \
                "[('memory-leak', 'lose_blocks')]" ]]
        done
    done
}

@test "no sanitizer lowers the core limit that keeps a piped handler from running" {
    cat >limit.c <<'SOURCE'
#include <stdio.h>
#include <sys/resource.h>
int main(void) { struct rlimit l; getrlimit(RLIMIT_CORE, &l); printf("core=%lu\n", l.rlim_cur); }
SOURCE
    afl-clang-fast limit.c
    expected=$(afl-showmap -o map -- ./a.out 2>&1 </dev/null | grep core=)
    for sanitizer in address memory thread leak undefined; do
        afl-clang-fast -fsanitize=$sanitizer limit.c
        [[ $(afl-showmap -o map -- ./a.out 2>&1 </dev/null | grep core=) == "$expected" ]]
    done
}
