#!/usr/bin/env bats
# The Debian package, uninstalling, and the manual pages and completion. All away from the checkout.

load helpers
load installed

@test "the package names what it needs and what it displaces, and its files compile and fuzz" {
    make -s -C "$ROOT" -o all deb DEB_FOLDER="$PWD"
    [[ $(dpkg-deb -f mobfuzz_*.deb Depends) == *libc6*libstdc++6*clang-[0-9]* ]]
    [[ $(dpkg-deb -f mobfuzz_*.deb Conflicts) == afl++,* ]]
    dpkg-deb -x mobfuzz_*.deb root
    rm -r deb
    [[ -e root/usr/share/man/man1/afl-mobfuzz.1.gz ]]
    compile_and_fuzz "$PWD/root/usr/bin"
}

@test "make uninstall removes all that was installed, and nothing else" {
    mkdir -p "the stage/opt/lib/afl"
    touch "the stage/opt/lib/afl/afl-qemu-trace"
    make -s -C "$ROOT" -o all install DESTDIR="$PWD/the stage" PREFIX=/opt
    make -s -C "$ROOT" uninstall DESTDIR="$PWD/the stage" PREFIX=/opt
    [[ $(find "the stage" ! -type d) == "the stage/opt/lib/afl/afl-qemu-trace" ]]
    [[ ! -e "the stage/opt/share/afl" ]]
}

@test "each manual page is clean roff with every option of --help, and completion offers them" {
    make -s -C "$ROOT" -o all install PREFIX="$PWD"
    for page in share/man/man1/*; do
        groff -man -ww -Tascii -P-cbou "$page" >"${page##*/}.txt" 2>complaints
        [[ ! -s complaints ]]
    done
    for command in afl-fuzz afl-triage afl-showmap; do
        for name in $("$command" --help | grep -oE '^  (--?[A-Za-z-]+|[A-Z_]{5,})'); do
            grep -qF -- "$name" "$command.1.txt"
        done
    done

    # shellcheck source=/dev/null
    source share/bash-completion/completions/afl-mobfuzz
    complete -p afl-mobfuzz
    COMP_WORDS=(afl-mobfuzz --pol) COMP_CWORD=1
    _mobfuzz_afl-fuzz afl-mobfuzz --pol afl-mobfuzz
    [[ ${COMPREPLY[*]} == --policy ]]
    COMP_WORDS=(afl-mobfuzz --policy p) COMP_CWORD=2
    _mobfuzz_afl-fuzz afl-mobfuzz p --policy
    [[ ${COMPREPLY[*]} == paper ]]
}
