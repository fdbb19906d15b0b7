# For the tests of -Q.

[[ -e $ROOT/afl-binary-rt.so ]] || setup_file() { skip "the translator needs x86-64 and Zydis 4"; }

# plain NAME [FLAG...]: as compile_target, but stripped and by a plain compiler.
plain() {
    TARGET_CC=${TARGET_CC:-gcc} compile_target "$@" -O2 -s
}

# translated COMMAND...: runs it under -Q, with its trace in ./map and our words in ./said.
translated() {
    afl-showmap -Q -o map -- "$@" 2>said
}
