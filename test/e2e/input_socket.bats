#!/usr/bin/env bats
# --input socket

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    server=$(compile_target socket_server -O1 -D_GNU_SOURCE -pthread)
}

# replies INPUT ARGUMENT...: what the server says, with no fuzzer there. A | separates messages.
replies() {
    printf %s "${1//|/<<NEXT>>}" | MOBFUZZ_INPUT=socket "$server" "${@:2}"
}

# messages FOLDER INPUT...
messages() {
    local inputs=("${@:2}")
    make_seeds "$1" "${inputs[@]//|/<<NEXT>>}"
}

@test "each message arrives by itself, however the server waits" {
    for shape in block select poll epoll edge spin; do
        for transport in tcp tcp6 unix; do
            [[ $(replies 'one|two||three|' $transport $shape) == '[one][two][three].' ]]
        done
        [[ $(replies 'one||two' udp $shape) == '[one][][two]' ]]
    done
    [[ ! -e control ]]
}

@test "a run lasts until the server's threads and children are done, and shares their crash" {
    for shape in thread pool fork reap waitid; do
        [[ $(replies 'one|nap|quit|two' tcp $shape) == '[one][nap][quit].[two].' ]]
        run -134 replies 'login|boom' tcp $shape
    done
}

@test "threads from the start-up are there in every run, and the start-up is paid once" {
    messages in a litter b boom c d e f
    for sanitizer in '' -fsanitize=address; do
        threaded=$(compile_target threaded_server -O1 -D_GNU_SOURCE -pthread $sanitizer)
        for way in "fork first" "fork second" "reset first" "reset second"; do
            rm -rf starts runs maps
            run afl-showmap --input socket --executor "${way% *}" -t 20000 -i in -o maps -- \
                "$threaded" "${way#* }"
            [[ $output == *"Executor: ${way% *}. Crashes: 1. Timeouts: 0"* ]]
            [[ $way == fork* || $(cut -d' ' -f2 runs | uniq -d) ]] # a worker has made several
            [[ $(wc -l <starts) == 1 && $(wc -l <runs) -ge 6 ]]
        done
    done
}

@test "the time between runs counts against no timeout of a thread from the start-up" {
    messages in slow slow slow slow slow slow slow
    run -0 afl-showmap --input socket --executor fork -t 20000 -i in -o maps -- \
        "$(compile_target threaded_server -O1 -D_GNU_SOURCE -pthread)" watched first
    [[ $output == *'Crashes: 0. Timeouts: 0'* ]]
}

@test "a leak checker, which knows threads by their ids, gets a start-up for each run" {
    messages in a b
    ASAN_OPTIONS=detect_leaks=1 run -0 afl-showmap --input socket -t 20000 -i in -o maps -- \
        "$(compile_target threaded_server -O1 -D_GNU_SOURCE -pthread -fsanitize=address)" first
    [[ $output == *'repeats its set-up'*'Crashes: 0. Timeouts: 0'* ]]
}

@test "the client connects again, is on loopback, and outlasts sleeps and full buffers" {
    [[ $(replies 'quit|quit|peer' tcp epoll) == '[quit].[quit].[peer]127.0.0.1.' ]]
    [[ $(replies '' tcp block) == . ]]
    [[ $(replies 'nap|toil|one' tcp block) == '[nap][toil][one].' ]]
    [[ $(replies "block|$(printf %60000s '')|$(printf %40000s '')" tcp block) == '[block]100000.' ]]
    [[ $(replies "$(printf %900000s '')" tcp poll | tr -cd ' ' | wc -c) == 900000 ]]
}

@test "a port that is taken does not matter, and nothing reaches it" {
    python3 - "$server" <<'END'
import os, select, socket, subprocess, sys
with socket.create_server(("127.0.0.1", 0)) as real:
    command = [sys.argv[1], "tcp", "poll", str(real.getsockname()[1])]
    variables = {**os.environ, "MOBFUZZ_INPUT": "socket"}
    said = subprocess.check_output(command, input=b"dial", env=variables)
    assert said == b"[dial]-1 -1.", said
    assert not select.select([real], [], [], 0)[0]
END
}

@test "every executor gives the same traces, whatever the run before did" {
    RANDOM=1
    words=(one login boom quit deaf nap peer '' block) inputs=()
    for _ in {1..24}; do
        input=${words[RANDOM % 7]}
        while ((RANDOM % 5)); do input+="|${words[RANDOM % 9]}"; done
        inputs+=("$input")
    done
    messages in "${inputs[@]}" 'login|boom' 'deaf|quit|one' 'quit|one'
    for shape in 'tcp block' 'unix select' 'tcp epoll' 'udp edge' 'tcp pool' 'tcp thread'; do
        for executor in exec fork reset; do
            rm -rf $executor
            # shellcheck disable=SC2086
            afl-showmap --input socket --executor $executor -i in -o $executor -- "$server" $shape \
                2>log
            grep -q "Executor: $executor. Crashes: [1-9].* Timeouts: 0" log
        done
        diff -r exec fork
        diff -r exec reset
    done
}

@test "a campaign finds a bug that takes two messages, and the tools repeat and shrink it" {
    messages in 'login|one' 'two|boom'
    AFL_BENCH_UNTIL_CRASH=1 afl-fuzz --input socket -i in -o out -s 1 -E 20000 -- \
        "$server" tcp epoll 8080 >log
    grep -q 'emulated socket tcp:8080' log
    [[ $(stat_of out executor) == reset ]]
    run -134 bash -c "$(afl-triage --json out | json 'j["bugs"][0]["command"]')"
    run -1 afl-fuzz -i - -o out -E 9 -- "$server" tcp epoll 8080
    [[ $output == *'add --input socket'* ]]
    afl-report out

    messages long 'one|login|two|boom|three' 'one|login|two|boom|four'
    afl-tmin --input socket -i long/seed0 -o short -- "$server" tcp epoll
    [[ $(<short) == 'login<<NEXT>>boom' ]]
    messages twins one two 'login|one'
    afl-cmin --input socket -i twins -o kept -- "$server" tcp epoll
    [[ $(find kept -type f | wc -l) == 2 ]]
}

@test "a sanitizer checks what the server receives" {
    checked=$(AFL_USE_ASAN=1 compile_target socket_server -O1 -D_GNU_SOURCE -pthread)
    messages in 'spill|ok' 'spill|far too long'
    run -3 afl-replay --input socket -i in -- "$checked" tcp poll
    [[ $output == *'2 inputs: 1 crash, 0 hangs'* ]]
}

@test "the first socket that is waited on takes the input, unless another is named" {
    run -0 afl-showmap --input socket -o map -- "$server" both poll 53 <<<one
    [[ $output == *'[one'?'][*] '*'socket udp:53. --socket can choose tcp:53 instead'* ]]
    run -0 afl-showmap --input socket --socket tcp -o map -- "$server" both poll 53 <<<one
    [[ $output == *'[one'?'].'*'socket tcp:53'* ]]
    run -1 afl-showmap --input socket --socket 54 -o map -- "$server" both poll 53 <<<one
    [[ $output == *'--socket 54 names none'*'udp:53, tcp:53'* ]]
}

@test "what cannot work is refused, with the remedy" {
    make_seeds in one
    for executor in auto exec; do
        run -1 afl-fuzz --input socket --executor $executor -i in -o out -E 9 -- "$server" tcp daemon
        [[ $output == *'in the foreground'* ]]
    done
    run -1 afl-fuzz --input socket -i in -o out -E 9 -- "$server" tcp poll @@
    [[ $output == *'leave out @@'* ]]
    run -1 afl-replay --input socket -i in -- true
    [[ $output == *'was not linked by this afl-clang-fast'* ]]

    # The plain server exits at once, which it does only if it gets no socket.
    printf '#!/bin/sh\n%s tcp block; echo status $? >&2\n' \
        "$(TARGET_CC=clang compile_target socket_server -D_GNU_SOURCE -pthread)" >wrapper
    chmod +x wrapper
    run -1 afl-replay --input socket -i in -- ./wrapper
    [[ $output == *'status 1'*'that this afl-clang-fast has linked'* ]]
}

@test "without the option, a server is told from a program that hangs" {
    make_seeds in one
    run -1 afl-fuzz -i in -o out -t 20 -- "$server" tcp block
    [[ $output == *'waits for a client on its socket tcp:'*'--input socket'* ]]
}
