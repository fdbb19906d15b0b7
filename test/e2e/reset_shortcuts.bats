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

@test "reading the input costs no system call under reset" {
    [[ -r /proc/thread-self/io ]] || skip "the kernel does not count calls"
    [[ $(getconf GNU_LIBC_VERSION) < "glibc 2.41" ]] || skip "this libc's read has no hook"
    mkdir in
    printf count >in/1
    for place in @@ ""; do
        [[ $(least_count fork $place) -ge 1000 && $(least_count reset $place) -lt 100 ]]
    done
}
