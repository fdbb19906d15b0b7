#!/usr/bin/env bats
# The compiler commands under build systems and ccache.

bats_require_minimum_version 1.5.0
load helpers
load compiler

setup() {
    enter_scratch_folder
    write_library alpha
    write_caller main.c alpha
    export CC=afl-clang-fast CCACHE_DIR=$PWD/cache
}

require() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

@test "autoconf's probes are right, and libtool links a library" {
    require autoconf
    require libtoolize
    cat >configure.ac <<'SOURCE'
AC_INIT([example], [1])
AC_CONFIG_AUX_DIR([.])
LT_INIT([disable-static])
AC_CHECK_FUNCS([strcasecmp no_such_function])
AC_OUTPUT
SOURCE
    libtoolize --quiet --install
    aclocal
    autoconf
    run -0 ./configure
    [[ $output == *'strcasecmp... yes'*'no_such_function... no'* ]]
    ./libtool --tag=CC --mode=compile "$CC" -c alpha.c
    ./libtool --tag=CC --mode=link "$CC" -no-undefined -rpath /nowhere alpha.lo -o libalpha.la
    ./libtool --tag=CC --mode=link "$CC" -no-install main.c libalpha.la -o main
    tells_apart a x ./main
}

@test "two CMake targets can have different settings" {
    require cmake
    cat >CMakeLists.txt <<'SOURCE'
cmake_minimum_required(VERSION 3.16)
project(example C)
add_library(alpha SHARED alpha.c)
target_compile_options(alpha PRIVATE --mobfuzz-harden)
add_executable(main main.c)
target_precompile_headers(main PRIVATE <stdio.h>)
target_link_libraries(main alpha)
SOURCE
    cmake -B build
    cmake --build build
    nm build/CMakeFiles/alpha.dir/alpha.c.o | grep __stack_chk_fail
    run -1 grep __stack_chk_fail <(nm build/CMakeFiles/main.dir/main.c.o)
    tells_apart a x build/main
}

@test "Meson builds a program and its library" {
    require meson
    cat >meson.build <<'SOURCE'
project('example', 'c', default_options: ['werror=true'])
assert(not meson.get_compiler('c').has_argument('-fno-such-flag'))
executable('main', 'main.c', link_with: shared_library('alpha', 'alpha.c'))
SOURCE
    meson setup build
    ninja -C build
    tells_apart a x build/main
}

# cache_is_never_stale COMMAND...: a cached compile gives what a fresh one does, after each change.
cache_is_never_stale() {
    local setting
    touch -d yesterday alpha.c
    for setting in AFL_QUIET=1 AFL_HARDEN=1 'list fun:alpha' 'list fun:other' AFL_QUIET=1; do
        if [[ $setting == list* ]]; then
            echo "${setting#list }" >list
            setting=AFL_LLVM_DENYLIST=list
        fi
        env "$setting" "$@" -g0 -c alpha.c -o cached.o 2>messages
        env "$setting" afl-clang-fast -g0 -c alpha.c -o fresh.o
        cmp cached.o fresh.o
        [[ ! -s messages ]]
    done
    ccache --print-stats | grep -E '_cache_hit\s+1$'
}

@test "ccache in front of us serves no stale object" {
    require ccache
    cache_is_never_stale ccache afl-clang-fast
}

@test "ccache behind us serves no stale object" {
    require ccache
    mkdir real masks
    ln -s "$(plain_clang -print-prog-name=clang)" real/clang
    ln -s "$(command -v ccache)" masks/clang
    cache_is_never_stale CCACHE_PATH="$PWD/real" AFL_CC=masks/clang afl-clang-fast
}
