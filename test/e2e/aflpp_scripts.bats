#!/usr/bin/env bats
# What scripts and dashboards that were written for AFL++ expect of a campaign.

load helpers
load fuzzing

# shellcheck disable=SC2154 # setup sets bugs
with_statsd() {
    python3 "$BATS_TEST_DIRNAME/statsd_server.py" afl-fuzz -i in -o out -s 1 -E 500 "$@" \
        -- "$bugs" branch @@ 2>log
}

@test "one variable gives AFL++'s out/default, with the same search, and it resumes either way" {
    OUT=plain fuzz branch 3000
    MOBFUZZ_AFLPP_LAYOUT=1 fuzz branch 3000
    [[ $(ls out) == default && $(contents out/default/queue) == "$(contents plain/queue)" ]]
    MOBFUZZ_AFLPP_LAYOUT=1 IN=- fuzz branch 1000
    IN=- fuzz branch 1000
    [[ $(ls out) == default ]]
    (($(stat_of out/default execs_done) == 5000))
    OUT=named fuzz branch 100 --aflpp-layout -S one
    [[ $(ls named) == one ]]
}

@test "fuzzer_setup gives back the variables and the command line, whatever they hold" {
    banner=$'it\'s $(touch ran)\n"two"'
    AFL_TARGET_ENV="A='b c'" fuzz branch 10 -T "$banner"
    [[ $(head -n 1 out/fuzzer_setup) == '# environment variables:' ]]
    [[ $(tail -n 2 out/fuzzer_setup) == $'# command line:\n'"'afl-fuzz' '-i' 'in' "* ]]
    eval "$(head -n -2 out/fuzzer_setup); words=($(tail -n 1 out/fuzzer_setup))"
    # shellcheck disable=SC2154 # eval sets it
    [[ $AFL_TARGET_ENV == "A='b c'" && ${words[10]} == "$banner" && ! -e ran ]]
}

@test "StatsD gets the figures of fuzzer_stats, with tags in each form" {
    with_statsd >metrics
    grep -Fx 'fuzzing.execs_done:500|g' metrics
    grep -Fx "fuzzing.corpus_count:$(stat_of out corpus_count)|g" metrics
    [[ $(grep -cEx 'fuzzing\.[a-z_]+:[0-9.]+\|g' metrics) == 19 ]]
    for form in 'dogstatsd :500|g|#banner:a_b_c_,afl_version:2.57b' \
        'influxdb ,banner=a_b_c_,afl_version=2.57b:500|g' \
        'librato #banner=a_b_c_,afl_version=2.57b:500|g' \
        'signalfx [banner=a_b_c_,afl_version=2.57b]:500|g'; do
        AFL_STATSD_TAGS_FLAVOR=${form% *} with_statsd -T $'a:b|c\n' >metrics
        grep -Fx "fuzzing.execs_done${form#* }" metrics
    done
}

@test "a wrong StatsD setting costs a warning, and not the campaign" {
    AFL_STATSD_TAGS_FLAVOR=graphite with_statsd | grep -Fx 'fuzzing.execs_done:500|g'
    [[ $(grep -c graphite log) == 1 ]]
    AFL_STATSD=1 AFL_STATSD_PORT=73661 fuzz branch 10 | grep 'No metrics.*73661'
    AFL_STATSD_PORT=8125 fuzz branch 10 | grep 'unless AFL_STATSD'
}

@test "each AFL_ variable that nothing acts on gets one line, from the command that it is meant for" {
    for name in AFL_{QEMU_PERSISTENT_ADDR,INST_LIBS,OLD_FORKSERVER,FRIDA_JS,NO_SUCH_THING}; do
        [[ $(env "$name=1" afl-fuzz -i in -o out -E 10 -- "$bugs" branch @@ | grep -c "$name") == 1 ]]
    done
    echo 'int main(void) { return 0; }' >empty.c
    for name in AFL_{GCC_CMPLOG,GCC_ALLOWLIST,LLVM_MAP_ADDR,TRACE_PC}; do
        [[ $(env "$name=1" afl-cc empty.c 2>&1 | grep -c "$name") == 1 ]]
    done
}
