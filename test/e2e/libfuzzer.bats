#!/usr/bin/env bats
# libFuzzer's command line and harness interface. libfuzzer_differential.bats compares with clang's.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

bats_require_minimum_version 1.5.0
load helpers
load libfuzzer

setup() {
    enter_scratch_folder
    mkdir corpus scratch
    export TMPDIR=$PWD/scratch
    harness=$(faults_harness)
}

packed_harness() {
    compile_target libfuzzer_packed -O1 -fsanitize=fuzzer "$@" -lz
}

@test "fuzzing finds a crash, reports it once with its stack, and the file repeats it" {
    FAULTS=ABRT UBSAN_OPTIONS='' run -77 "$harness" -runs=100000 -seed=1 corpus
    [[ $(grep -c 'ERROR: libFuzzer: deadly signal' <<<"$output") == 1 ]]
    grep -E '#[0-9]+ 0x.* in LLVMFuzzerTestOneInput .*libfuzzer_faults.c:[0-9]+' <<<"$output"
    [[ $output != *watch.c*LLVMFuzzerTestOneInput* ]]
    [[ $(echo crash-*) == crash-$(sha1sum <crash-* | cut -c-40) ]]
    [[ $(stat -c %a crash-*) == $(stat -c %a "$(touch new && echo new)") ]]
    FAULTS=ABRT run -77 "$harness" -runs=1 crash-*
    [[ -z $(ls -A scratch) ]]
}

@test "a harness may define the sanitizers' hooks, and its report is still not cut short" {
    cat >hooks.c <<'END'
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
static int is_dying;
#define SAY(text) write(2, text "\n", sizeof text)
void __sanitizer_on_print(const char *text) { if (is_dying == 1) is_dying++, SAY("own print"), sleep(1); }
void __sanitizer_report_error_summary(const char *text) { SAY("own summary"); }
void __sanitizer_malloc_hook(const volatile void *block, size_t size) {}
void __sanitizer_free_hook(const volatile void *block) {}
void __sanitizer_weak_hook_memcmp(void *pc, const void *a, const void *b, size_t n, int r) {}
void __sanitizer_weak_hook_strcmp(void *pc, const char *a, const char *b, int r) {}
void __asan_on_error(void) {}
void __ubsan_on_report(void) {}
int __lsan_is_turned_off(void) { return 1; }
const char *__asan_default_options(void) { return ""; }
const char *__lsan_default_suppressions(void) { return ""; }
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return size > 1 && data[0] == 'x' ? is_dying = 1, data[size] : 0;
}
END
    echo 'int main(void) { return 0; }' >main.c
    afl-clang-fast -w hooks.c main.c -o program && ./program
    afl-clang-fast -w -fsanitize=fuzzer,address hooks.c -o hooks
    run -1 ./hooks -runs=100000 -seed=1
    [[ $(grep -c 'own print' <<<"$output") == 1 && $output == *'overflow'*'own summary'*crash-* ]]
}

@test "the runtime and the driver define no other hook that a sanitizer leaves to the program" {
    echo 'int main(void) { return 0; }' >main.c
    AFL_NOOPT=1 afl-clang-fast -fsanitize=address,undefined main.c -o plain
    nm plain | awk '$2 ~ /[WV]/ && $3 !~ /^__sanitizer_cov_/ { print $3 }' >hooks
    grep -qx __sanitizer_on_print hooks
    folder=$(dirname "$(command -v afl-clang-fast)")
    nm -g --defined-only "$folder"/{afl-llvm-rt.o,libAFLDriver.a} | awk '{ print $3 }' >ours
    [[ $(grep -xFf hooks ours) == __sanitizer_on_print ]]
}

@test "a crash that needs the inputs before it is not lost" {
    FAULTS=LATE run -77 "$harness" -runs=100000 -seed=1
    [[ $output == *'deadly signal'*'Test unit written to ./crash-'* ]]
}

@test "a fault in another thread, or at the harness's exit, is not lost" {
    FAULTS=SIDE UBSAN_OPTIONS='' run -77 "$harness" -runs=1000
    [[ $output == *abort_aside*'Test unit written to ./crash-'* ]]
    FAULTS=LAST run -5 "$harness" -runs=1000
    [[ $output == *'or at its exit'*'Test unit written to ./crash-da39a3ee'* ]]
}

@test "memory that builds up over many runs is a fault" {
    FAULTS=GROW run -71 "$harness" -runs=300000 -rss_limit_mb=30
    [[ $output == *'out-of-memory (used: '*'Test unit written to ./oom-'* ]]
}

@test "a leak is found by fuzzing, unless leaks are ignored" {
    harness=$(faults_harness address,undefined)
    FAULTS=LEAK run -77 "$harness" -runs=100000 -seed=1
    [[ $(head -c4 leak-*) == LEAK ]]
    mv leak-* corpus
    FAULTS=LEAK "$harness" -detect_leaks=0 -runs=100 corpus
}

@test "only the first folder grows, and the same seed grows it alike" {
    make_seeds seeds xx
    mkdir again
    "$harness" -runs=3000 -seed=7 corpus seeds
    "$harness" -runs=3000 -seed=7 again seeds
    is_named_by_content corpus
    diff -r corpus again
    [[ $(ls seeds) == seed0 ]]
}

@test "every input keeps to -max_len and -only_ascii, and long seeds are cut" {
    make_seeds seeds 0123456789abcdef
    RECORD=inputs "$harness" -runs=3000 -seed=1 -max_len=6 -only_ascii=1 seeds
    grep -x 303132333435 inputs
    run -1 grep -vxE '(0[9a-d]|[2-6].|7[0-e]){0,6}' inputs
    (($(sort -u inputs | wc -l) > 500))
}

@test "-dict and -seed_inputs are used" {
    echo '"far-fetched"' >tokens
    printf one >a && printf two >b && printf 'a,b\r\n' >list
    RECORD=inputs "$harness" -runs=3000 -seed=1 -dict=tokens -seed_inputs=@list
    grep -q 6661722d66657463686564 inputs
    [[ $(head -3 inputs | xargs) == '6f6e65 74776f' ]]
}

@test "an input for which the harness returns -1 is not kept, even if all seeds are such" {
    FAULTS=SHUN "$harness" -runs=5000 -seed=1 corpus
    is_named_by_content corpus
    for file in corpus/*; do
        [[ $(head -c1 "$file" | tr -d '\0') != a ]] && (($(wc -c <"$file") >= 3))
    done
}

@test "a flag without effect gets one warning, and a bad number an error" {
    run -0 "$harness" -runs=1 -len_control=0 -len_control=1 -typo=1 --own -jobs=2 -max_len=9k
    [[ $(grep -c 'len_control.* is ignored' <<<"$output") == 1 ]]
    [[ $(grep -c "unrecognized flag '-typo=1'" <<<"$output") == 1 ]]
    [[ $output == *'-max_len=9k is read as 9'* ]]
    run -0 "$harness" -max_totl_time=1 </dev/null
    [[ $output == *'nothing is fuzzed'* ]]
    run -1 "$harness" -runs=many
    [[ $output == *'-runs=many needs a whole number'* ]]
    run -0 "$harness" -runs=1 -ignore_remaining_args=1 -runs=many missing
}

@test "a signal, the time limit, a stop file and a closed pipe each end the fuzzing" {
    for signal in TERM:72 USR1:0; do
        "$harness" -runs=-1 -print_final_stats=1 2>"log$signal" &
        fuzzer=$!
        eventually grep -q INITED "log$signal"
        kill "-${signal%:*}" "$fuzzer"
        status=0
        wait "$fuzzer" || status=$?
        ((status == ${signal#*:}))
        grep stat::number_of_executed_units "log$signal"
    done
    "$harness" -stop_file=corpus
    "$harness" -runs=-1 2>&1 | true
    "$harness" -max_total_time=1
    [[ -z $(ls -A scratch) ]]
}

@test "-fork stops at a crash, or with -ignore_crashes saves each kind and goes on" {
    FAULTS=ABRT run -77 "$harness" -fork=2 -seed=1 -runs=200000 corpus
    [[ $output == *'deadly signal'*'oom/timeout/crash: 0/0/'[12]*'INFO: exiting: 77'* ]]
    mv crash-* corpus
    FAULTS=ABRT run -77 "$harness" -fork=1 -seed=1 -runs=200000 corpus
    rm crash-*
    FAULTS=ABRT,EXIT run -77 "$harness" -fork=2 -ignore_crashes=1 -seed=1 -runs=10001
    [[ $output == *'#10001: cov: '* ]]
    [[ $(head -qc4 crash-* | fold -w4 | sort -u | xargs) == 'ABRT EXIT' ]]
    [[ -z $(ls -A scratch) ]]
}

@test "a minimised or cleansed crash is the same crash" {
    harness=$(faults_harness address,undefined)
    printf HEAP-SEGV >crash
    export FAULTS=HEAP,SEGV
    "$harness" -minimize_crash=1 -runs=100 crash
    [[ $(<"minimized-from-$(sha1sum <crash | cut -c-40)") == HEAP ]]
    "$harness" -cleanse_crash=1 -exact_artifact_path=clean crash
    [[ $(<clean) == 'HEAP     ' ]]
}

@test "a bare folder is replayed with a hint, unless the build says libFuzzer throughout" {
    make_seeds seeds a
    export FAULTS=LATE
    run -0 "$harness" seeds
    [[ $output == *'To fuzz: '*' -runs=-1 seeds'*'Running: seeds/seed0' ]]

    afl-clang-fast -O1 -fsanitize=fuzzer-no-link -c "$TARGETS/libfuzzer_faults.c" -o harness.o
    for engine in '-fsanitize=fuzzer --mobfuzz-libfuzzer' "$BIN/libFuzzingEngine.a" \
        -lFuzzingEngine /elsewhere/libclang_rt.fuzzer-x86_64.a; do
        # shellcheck disable=SC2086 # it may be two flags
        afl-clang-fast harness.o $engine
        run -77 ./a.out seeds
    done
    FAULTS='' afl-fuzz -i seeds -o out -E 100 -- ./a.out -runs=5
    [[ $(stat_of out executor) == persistent ]]
    make_seeds deadly ABRT
    FAULTS=ABRT run -3 afl-replay -i deadly -- ./a.out @@
}

@test "the engine is found by the link, beside the harness or on PATH, and missed aloud" {
    mkdir tools
    cp "$BIN"/{afl-clang-fast,afl-llvm-*,*.a} tools
    cp "$ROOT/afl-fuzz" tools/afl-mobfuzz
    tools/afl-clang-fast -fsanitize=fuzzer "$TARGETS/libfuzzer_faults.c"
    PATH=/nowhere ./a.out -runs=1
    mv tools/afl-mobfuzz .
    PATH=/nowhere ./a.out -runs=1
    mv afl-mobfuzz scratch
    PATH=$PWD/scratch ./a.out -runs=1
    run -1 env PATH=/nowhere ./a.out -runs=1
    [[ $output == *'cannot find the fuzzing engine'* ]]
    MOBFUZZ_ENGINE=scratch/afl-mobfuzz ./a.out -runs=1
    MOBFUZZ_ENGINE=missing run -1 ./a.out -runs=1
    PATH=/nowhere ./a.out -runs=1 a.out
}

@test "a custom mutator solves comparisons inside a compressed format, also under afl-fuzz" {
    run -77 "$(packed_harness -DOWN_MAIN)" -runs=100000 -seed=1
    make_seeds seeds a
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i seeds -o out -s 1 -E 200000 -- "$(packed_harness)"
    [[ $(echo out/crashes/id*) == *op:@(harness|nic)* ]]
    afl-fuzz -i seeds -o off -s 1 -E 2000 --harness-mutator off -- "$(packed_harness)"
    run -1 compgen -G 'off/queue/*op:harness*'
}

@test "on libFuzzer's command line a custom mutator makes every mutant, NIC's too" {
    export STRICT=1 MOBFUZZ_ROUND=0.02
    "$(packed_harness)" -runs=10000 -seed=1
    MOBFUZZ_HARNESS_MUTATOR=mixed run -77 "$(packed_harness)" -runs=10000 -seed=1
    make_seeds seeds a
    afl-fuzz -i seeds -o out -s 1 -E 10000 --harness-mutator only -- "$(packed_harness)"
    (($(stat_of out nic_execs) > 0 && $(stat_of out total_crashes) == 0))
}

@test "a custom crossover is used by itself too" {
    cat >cross.c <<'SOURCE'
#include <stdlib.h>
#include <string.h>
size_t LLVMFuzzerCustomCrossOver(const char *one, size_t one_size, const char *other,
                                 size_t other_size, char *child, size_t room, unsigned seed) {
    memcpy(child, one, 1);
    memcpy(child + 1, other, 1);
    memcpy(child + 2, "crossed", 7);
    return 9;
}
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    char text[32] = "";
    memcpy(text, data, size < 31 ? size : 31);
    if (strverscmp(text, "xycrossed") == 0) /* whose operands the fuzzer cannot see */
        abort();
    return 0;
}
SOURCE
    afl-clang-fast -D_GNU_SOURCE -fsanitize=fuzzer cross.c
    make_seeds seeds xx yy
    run -77 ./a.out -runs=20000 -seed=1 seeds
    [[ $(cat crash-*) == xycrossed ]]
}

@test "a mutator that dies is started again, and one that always does is given up" {
    export STRICT=1
    FRAIL=1 run -0 "$(packed_harness)" -runs=1500 -seed=1
    [[ $(grep -c 'custom mutator died' <<<"$output") == 1 ]]
    FRAIL=100 run -1 "$(packed_harness)" -runs=500 -seed=1
    [[ $output == *'custom mutator keeps dying'* ]]
    make_seeds seeds a
    FRAIL=100 run -0 afl-fuzz -i seeds -o out -s 1 -E 2000 -- "$(packed_harness)"
    [[ $output == *"Going on without the harness's mutator"* ]]
}

@test "FuzzedDataProvider works, in C++ that the C compiler links" {
    cat >provider.cc <<'SOURCE'
#include <fuzzer/FuzzedDataProvider.h>
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FuzzedDataProvider provider(data, size);
    if (provider.ConsumeIntegral<uint16_t>() == 4711 && provider.ConsumeBytesAsString(3) == "key")
        throw 1;
    return 0;
}
SOURCE
    afl-clang-fast -O1 -fsanitize=fuzzer provider.cc
    run -77 ./a.out -runs=200000 -seed=1
}

@test "the manual's recipe for CI fails with a shortened crash" {
    sed -n '/^#!\/bin\/sh/,/^exit/p' "$ROOT/docs/coming-from-libfuzzer.md" >recipe
    cp "$TARGETS/libfuzzer_faults.c" harness.c
    make_seeds seeds xx
    FAULTS=HEAP FUZZ_SECONDS=100 run -1 sh -e recipe
    [[ $output == *heap-buffer-overflow*'MERGE-OUTER: '*CRASH_MIN* ]]
    [[ $(cat findings/*) == *HEAP* && $(find findings -size -5c) ]]
}

@test "a build for llvm-cov writes its profile under -runs=0" {
    make_seeds seeds a
    afl-clang-fast -O0 -fsanitize=fuzzer -fprofile-instr-generate "$TARGETS/libfuzzer_faults.c"
    LLVM_PROFILE_FILE=profile ./a.out -runs=0 seeds
    "$(afl-clang-fast -print-prog-name=llvm-profdata)" show --function=LLVMFuzzerTestOneInput \
        profile | grep -x ' *Function count: 1'
}
