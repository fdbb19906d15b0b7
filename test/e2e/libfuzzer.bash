# Shared by the libfuzzer*.bats files.

# Looking up names takes most of a short run's time.
export ASAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0

faults_harness() {
    compile_target libfuzzer_faults -O1 -fsanitize="fuzzer${1:+,$1}"
}

# is_named_by_content FOLDER: it has files, no sub-folder, and each has its SHA-1 as its name.
is_named_by_content() {
    local listing
    listing=$(cd "$1" && shopt -s dotglob && sha1sum -- *) && awk '$1 != $2 { exit 1 }' <<<"$listing"
}
