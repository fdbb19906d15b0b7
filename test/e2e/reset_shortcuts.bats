#!/usr/bin/env bats
# What reset serves without the kernel must look as the kernel's own answers do.

bats_require_minimum_version 1.5.0
load helpers

# outcomes EXECUTOR [@@]: prints how each input ended.
outcomes() {
    afl-showmap -i in -o "maps-$1" -t 20000 --executor "$1" --counters \
        -- "$(compile_target reads_input -lpthread)" "${@:2}" 2>said 3>&- 4>&-
    grep -q "Executor: $1" said
    grep -E '^[0-9]+ ' said
}

least_count() {
    rm -f counts
    outcomes "$@" >/dev/null
    awk '/^syscr/ { print $2 }' counts | sort -n | head -1
}

@test "generated calls on the input and the streams have the results that they have in a fork" {
    mkdir in
    python3 - <<'END'
import random
chance = random.Random(1)
for number in range(600):
    with open(f"in/{number:04}", "wb") as script:
        script.write(chance.randbytes(3 * chance.randint(1, 40)))
END
    for place in @@ ""; do
        outcomes fork $place >forked
        outcomes reset $place >restored
        diff forked restored
        [[ $(cut -d' ' -f2- forked | sort -u | wc -l) -ge 500 ]]
    done
}

@test "every hook in libc and the loader starts where an instruction does" {
    mkdir in
    printf x >in/1
    afl-showmap -i in -o maps --executor reset -- "$(compile_target lists_hooks)"
    [[ $(sort -u hooks | wc -l) -ge 20 ]]
    cut -d' ' -f1 hooks | sort -u | while read -r file; do
        objdump -d --no-show-raw-insn "$file" |
            awk -v file="$file" '/^ +[0-9a-f]+:/ { print file, $1 }'
    done | sort >instructions
    [[ -z $(sort -u hooks | comm -23 - instructions) ]]
}

@test "a crash by exit code or by memory keeps what the run wrote to stderr" {
    cat >words.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void)
{
    int first = getchar();
    if (first == 'E' && fputs("last words\n", stderr) >= 0)
        _exit(7);
    if (first == 'M' && write(2, "last words\n", 11) > 0)
        for (;;) {
            char *volatile block = malloc(1 << 20);
            memset(block, 1, 1 << 20);
        }
    return 0;
}
END
    afl-clang-fast words.c -o words
    for crash in E M; do
        rm -rf in out
        make_seeds in a b c d e f g "$crash"
        AFL_CRASH_EXITCODE=7 afl-fuzz -i in -o out -E 8 -t 10000 --resident-limit 20 \
            --executor reset -- ./words
        grep -qx "last words" out/reports/*
    done
}

@test "reading the input costs no system call under reset" {
    [[ -r /proc/thread-self/io ]] || skip "the kernel does not count calls"
    [[ $(getconf GNU_LIBC_VERSION) < "glibc 2.41" ]] || skip "this libc's read has no hook"
    mkdir in
    printf count >in/1
    for place in @@ ""; do
        [[ $(least_count fork $place) -ge 1000 && $(least_count reset $place) -lt 100 ]]
    done
}
