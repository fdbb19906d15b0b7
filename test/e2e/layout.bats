#!/usr/bin/env bats
# scripts/check-includes, which `make lint` runs, refuses each breach of the source's layout.

bats_require_minimum_version 1.5.0
load helpers

# write FILE [HEADER...]: adds includes to a file of a small tree.
write() {
    local header
    mkdir -p "$(dirname "$1")"
    touch "$1"
    for header in "${@:2}"; do echo "#include \"$header\"" >>"$1"; done
}

setup() {
    enter_scratch_folder
    echo '#define LIMIT 1' >config.h
    write protocol/channel.h config.h
    write src/base/run.h protocol/channel.h
    write src/settings/settings.h base/run.h
    write src/report/status.h settings/settings.h
    write src/campaign/runner.h report/status.h
    write src/campaign/store.h
    write src/stages/trim.c campaign/runner.h
    write llvm_mode/runtime/heap.h base/run.h
    write llvm_mode/runtime/heap.c heap.h
    write tools/running/replay.h campaign/store.h
    echo 'int main(void);' >tools/afl-tool.c
    echo '/* No time(NULL) here. */ int f(void) { return round_time(1) + a->read(); }' >mobfuzz_nic.c
    "$ROOT/scripts/check-includes" .
}

# is_refused FINDING
is_refused() {
    run -1 "$ROOT/scripts/check-includes" .
    [[ $output == *"$1"* ]]
}

@test "an include that points the wrong way is refused" {
    while read -r file header; do
        write "$file" "$header"
        is_refused "$file: may not include"
        rm "$file"
    done <<END
src/corpus/queue.c report/status.h
src/corpus/queue.c ../report/status.h
src/stages/havoc.c campaign/store.h
src/parallel/instance.c tools/running/replay.h
src/unlisted/new.c config.h
protocol/maps.c base/run.h
afl-fuzz.c llvm_mode/runtime/heap.h
tools/running/helper.c llvm_mode/runtime/heap.h
llvm_mode/pass/plugin.cpp settings/settings.h
END
}

@test "a cycle of modules is refused, although their headers make none" {
    write src/campaign/runner.c campaign/store.h
    write src/campaign/store.c campaign/runner.h
    is_refused "a cycle of modules: src/campaign/"
}

@test "a cycle of folders on one level is refused, although their modules make none" {
    write src/settings/tables.c report/status.h
    is_refused "a cycle of folders: src/"
}

@test "a clock, a file or a process in the code that decides is refused" {
    mkdir src/search
    for call in clock_now_ns time file_read fopen fork; do
        echo "void f(void) { $call(); }" | tee mobfuzz_mpmab.c >src/search/scheduler.c
        is_refused "mobfuzz_mpmab.c: must be pure, but calls $call"
        is_refused "scheduler.c: must be pure, but calls $call"
    done
}

@test "a helper at the top of tools/ is refused" {
    write tools/helper.c
    is_refused "tools/helper.c: has no main"
}

@test "config.h may have 120 constants, and no more" {
    printf '#define LIMIT_%s 1\n' {2..120} >>config.h
    "$ROOT/scripts/check-includes" .
    echo '#define ONE_MORE 1' >>config.h
    is_refused "config.h: has 121 constants"
}
