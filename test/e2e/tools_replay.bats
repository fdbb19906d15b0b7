#!/usr/bin/env bats
# The commands that run the target: afl-showmap, afl-cmin, afl-tmin and afl-analyze.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    enter_scratch_folder
    target=$(compile_target tools_letters -O0)
}

# map_of TEXT [OPTION...]
map_of() {
    printf '%s' "$1" | afl-showmap -q -o - "${@:2}" -- "$target"
}

# tuples_of FOLDER: every edge and bucket that some input reaches.
tuples_of() {
    afl-showmap -q -i "$1" -o "$1.maps" -- "$target" @@ && sort -u "$1.maps"/*
}

contents_of() {
    grep -h '' "$1"/* | sort | xargs
}

@test "every command explains itself with --help, and fails on an unknown option" {
    for command in afl-{showmap,cmin,tmin,analyze,whatsup,plot,gotcpu}; do
        run -0 "$command" --help
        [[ $output == *"$command"* ]]
        run -1 "$command" --no-such-option
        [[ $output == *"PROGRAM ABORT : "* ]]
    done
}

@test "afl-showmap writes ascending edges with bucket numbers from 1 to 8" {
    map_of aaaaaaaaaa >map
    run -1 grep -vE '^[0-9]{6}:[1-8]$' map
    sort -c map
    grep -q ':5$' map
    [[ $(map_of aaaaaaaaaa -e) == "$(sed 's/:.*/:1/' map)" ]]
}

@test "afl-showmap's binary and cmin formats hold the same map as its text" {
    map_of aaab >map
    map_of aaab -b >binary
    [[ $(wc -c <binary) == 65536 ]]
    od -An -v -tu1 -w1 binary | awk '$1 { printf "%06d:%.0f\n", NR - 1, log($1) / log(2) + 1 }' |
        cmp - map
    map_of aaab -Z | cmp - <(awk -F: '{ print $2 ($1 + 0) }' map)
}

@test "afl-showmap exits with 1 for a timeout, 2 for a crash and 0 whatever else the target does" {
    run -0 map_of EXIT
    run -1 map_of HANG -t 50
    run -2 map_of BOOM
    [[ -n $output ]]
}

@test "afl-showmap -Z gives the map of a crash only when asked to" {
    [[ -z $(map_of BOOM -Z) && -n $(AFL_CMIN_ALLOW_ANY=1 map_of BOOM -Z) ]]
    [[ -n $(AFL_CMIN_CRASHES_ONLY=1 map_of BOOM -Z) && -z $(AFL_CMIN_CRASHES_ONLY=1 map_of a -Z) ]]
}

@test "afl-showmap shows the target's output unless it is quiet" {
    run -0 afl-showmap -omap -mnone "$target" <<<TALK
    [[ $output == *"the target talks"* && $output == *"Captured $(wc -l <map) tuples"* ]]
    run -0 afl-showmap -q -o /dev/null -- "$target" <<<TALK
    [[ -z $output && -c /dev/null ]]
}

@test "afl-showmap --counters ends standard error with the counters, also quiet or after a crash" {
    for quiet in -q -e; do
        for text in '(((' BOOM; do
            afl-showmap "$quiet" --counters -o map -- "$target" <<<"$text" 2>log || true
            [[ $(tail -n 1 log) =~ ^work=[1-9][0-9]*\ stack_bytes=[0-9]+\ cmp_bytes=[0-9]+$ ]]
        done
    done
}

@test "afl-showmap takes @@ only with -A, and leaves that file alone" {
    printf abc >input
    run -1 afl-showmap -o map -- "$target" @@
    afl-showmap -q -o map -A input -- "$target" @@
    afl-showmap -q -o - -- "$target" input | cmp - map
    [[ $(<input) == abc ]]
}

@test "afl-showmap refuses an empty map unless it is quiet" {
    run -1 afl-showmap -o map -- /bin/true
    [[ $output == *"No instrumentation detected"* ]]
    afl-showmap -q -o map -- /bin/true
    [[ -e map && ! -s map ]]
}

@test "afl-showmap -i gives each input the map of a single run, under every executor" {
    make_seeds in a BOOM bbbb '((' cab
    for executor in reset fork exec; do
        run -0 afl-showmap -i in -o "$executor" --executor "$executor" -- "$target"
        [[ $output == *"Executor: $executor. Crashes: 1."* ]]
        for input in in/*; do
            cmp "$executor/${input#in/}" <(map_of "$(<"$input")")
        done
    done
}

@test "afl-showmap -C merges the maps of a folder or of a list" {
    make_seeds in a bbbb cab
    afl-showmap -q -e -C -i in -o merged -- "$target"
    { map_of a -e && map_of bbbb -e && map_of cab -e; } | sort -u | cmp - merged
    printf '%s\r\n' in/* >list
    afl-showmap -q -e -C -I list -o - -- "$target" | cmp - merged
}

@test "no command overwrites an input that is also named as its output or its -f file" {
    make_seeds in abc
    mv in/seed0 in/id:0
    run -1 afl-showmap -i in -o in -- "$target"
    run -1 afl-showmap -i in -C -o in/id:0 -- "$target"
    run -1 afl-showmap -i in -o maps -f in/id:0 -- "$target" @@
    run -1 afl-cmin -i in -o ./in/ -- "$target"
    run -1 afl-cmin -i in -o out -f in/id:0 -- "$target" @@
    run -1 afl-tmin -i in/id:0 -o small -f in/id:0 -- "$target" @@
    run -1 afl-analyze -i in/id:0 -f in/id:0 -- "$target" @@
    mkdir links && ln -s ../in/id:0 links/id:0
    run -1 afl-cmin -i links -o in -- "$target"
    [[ $(ls -A in) == id:0 && $(<in/id:0) == abc ]]
}

@test "no command overwrites the program or a file among its arguments" {
    make_seeds in abc
    cp "$target" program
    run -1 afl-showmap -o program -- ./program in/seed0
    run -1 afl-showmap -o in/seed0 -- ./program in/seed0
    run -1 afl-showmap -i in -C -o program -- ./program
    run -1 afl-tmin -i in/seed0 -o program -- ./program
    for tool in afl-showmap afl-cmin afl-tmin; do
        run -1 $tool -i in/seed0 -o result -f program -- ./program @@
    done
    cmp "$target" program
    [[ $(<in/seed0) == abc ]]
}

@test "a variable that is mistyped or does not fit the program gets a warning" {
    make_seeds in abc
    AFL_TMIN_EXAKT=1 AFL_PRELOAD=./missing.so run -0 afl-tmin -i in/seed0 -o small -- "$target"
    [[ $output == *"Did you mean AFL_TMIN_EXACT?"* && $output == *"names ./missing.so"* ]]
    for variable in AFL_PERSISTENT AFL_DEFER_FORKSRV; do
        run env $variable=1 afl-showmap -i in -o maps -- "$target"
        [[ $output == *"$variable is set, but"* ]]
    done
}

@test "afl-cmin keeps every tuple of a large corpus in few files" {
    make_seeds in {,a,aa,aaa,aaaaa}{,b,bb,bbbbbbbbb}{,c,cc,ccc}{x,xx,xxxxxx,y}
    afl-cmin -i in -o out -- "$target" @@
    cmp <(tuples_of in) <(tuples_of out)
    kept=(out/*)
    ((${#kept[@]} < 20))
}

@test "afl-cmin drops crashes and timeouts, keeps only crashes with -C, and all with -A" {
    make_seeds in a BOOM HANG
    afl-cmin -i in -o normal -t 200 -- "$target"
    afl-cmin -i in -o crashes -t 200 -C -- "$target"
    afl-cmin -i in -o all -t 200 -A -- "$target"
    [[ $(contents_of normal) == a && $(contents_of crashes) == BOOM ]]
    [[ $(contents_of all) == "BOOM HANG a" ]]
}

@test "afl-cmin -e ignores hit counts and prefers the smallest file" {
    make_seeds in aaaa a aa
    AFL_KEEP_TRACES=1 afl-cmin -e -i in -o out -- "$target"
    [[ $(contents_of out) == a ]]
    cmp out/.traces/seed0 <(map_of aaaa -e -Z)
}

@test "afl-cmin --keep-records also keeps the deepest input and the best match" {
    deep=$(printf '(%.0s' {1..900})
    make_seeds in '(' "$deep" x KEYWORD
    afl-cmin -e -i in -o plain -- "$target"
    afl-cmin -e --keep-records -i in -o records -- "$target"
    [[ ! -e plain/seed1 && ! -e plain/seed3 && -e records/seed1 && -e records/seed3 ]]
}

@test "afl-cmin reads a campaign's queue, skips dot files and keeps files of one name apart" {
    make_seeds campaign c
    make_seeds 'campaign/queue/with space' a
    make_seeds campaign/queue/ünï,code bb
    printf ccc >campaign/queue/.hidden
    afl-cmin -i campaign -o out -- "$target"
    [[ $(contents_of out) == "a bb" ]]
}

@test "afl-cmin runs again into its own output, and loses no file there" {
    mkdir in && printf a >in/id:000000
    afl-cmin -i in -o out -- "$target"
    printf 'only copy' >out/id:000007
    afl-cmin -i in -o out -- "$target"
    [[ $(contents_of out) == a && $(cat out/.replaced-*/*) == 'only copy' ]]

    printf mine >out/notes
    run -1 afl-cmin -i in -o out -- "$target"
    [[ $(contents_of out) == "a mine" ]]
}

@test "afl-cmin fails without a usable input" {
    mkdir in
    run -1 afl-cmin -i in -o out -- "$target"
    make_seeds in BOOM
    run -1 afl-cmin -i in -o out -- "$target"
    [[ $output == *"No traces obtained"* ]]
}

@test "afl-tmin cuts a crash down to its cause, with or without instrumentation" {
    { seq 300 && echo abBOOMc && seq 300; } >input
    for program in "$target" "$(TARGET_CC=cc compile_target tools_letters)"; do
        afl-tmin -i input -o small -- "$program" @@
        [[ $(<small) == BOOM ]]
    done
}

@test "afl-tmin refuses a plain program that does not crash, an empty input and a hang" {
    make_seeds in a '' HANG
    run -1 afl-tmin -i in/seed0 -o small -- "$(TARGET_CC=cc compile_target tools_letters)"
    [[ $output == *"No instrumentation detected"* ]]
    run -1 afl-tmin -i in/seed1 -o small -- "$target"
    run -1 afl-tmin -i in/seed2 -o small -t 50 -- "$target"
    [[ $output == *"times out"* && ! -e small ]]
}

@test "afl-tmin keeps the path of an input that ends normally" {
    printf 'xyzxyzaxyzxyzbbxyzxyzxyzxyz' >input
    afl-tmin -i input -o small -- "$target"
    [[ $(map_of "$(<small)") == "$(map_of "$(<input)")" ]]
    [[ $(tr -d 0 <small) == abb ]]
    (($(wc -c <small) < 20))
    [[ $(afl-tmin -e -i input -o - -- "$target" | tr -d 0) == ab ]]
}

@test "afl-tmin -x keeps a failing exit status, and -B ignores what the mask holds" {
    printf 'abcEXITabc' >input
    [[ $(afl-tmin -x -i input -o - -- "$target") == EXIT ]]
    head -c 65536 /dev/zero | tr '\0' '\377' >mask
    [[ $(afl-tmin -B mask -i input -o - -- "$target") == 0 ]]
}

@test "afl-tmin is not misled by a persistent harness's first input" {
    printf 'xxxxaxxxx' >input
    harness=$(compile_target tools_letters -O0 -DLOOP)
    run -0 afl-tmin -e -i input -o small -- "$harness"
    [[ $(tr -d 0 <small) == a && $output != *vary* ]]
}

@test "afl-tmin leaves out edges that vary by themselves" {
    printf 'xxxx?xxxx' >input
    run -0 afl-tmin -i input -o small -- "$target"
    [[ $(tr -d 0 <small) == '?' && $output == *vary* ]]
}

@test "afl-tmin writes its best so far when it is stopped" {
    # The first blocks are filled at once. Filling the last makes the script hang, and say so.
    cat >script <<'END'
#!/bin/sh
case $(cat) in
*!) exit 1 ;;
0*) echo >hanging && exec sleep 100 ;;
esac
END
    chmod +x script
    { seq 100 && echo '!'; } >input
    mkfifo hanging
    afl-tmin -x -t none -i input -o small -- ./script &
    pid=$!
    read -r <hanging
    kill -TERM "$pid"
    wait "$pid" || status=$?
    [[ $status == 1 && $(<small) == 00000000*'!' ]]
}

@test "afl-analyze finds a magic number, a length, a flag, slack and a checksummed block" {
    layout=$(compile_target tools_layout -O0)
    printf 'MMMM\50\0\0-%s' "$(printf 'x%.0s' {1..40})" >input
    run -0 afl-analyze -i input -- "$layout"
    [[ $output == *'[000000]  M  M  M  M  ( #00#00 -  x '*'  CCCCLLm.BBBBBBBB'* ]]
    [[ $output == *'[000032]'* && $output != *$'\e'* ]]
    AFL_ANALYZE_HEX=1 run -0 afl-analyze -i input -- "$layout"
    [[ $output == *'[000020]'* ]]
}

@test "a crash under reset that does not repeat is called that, and still counts" {
    make_seeds in a X b
    run -3 afl-replay -i in -- "$(compile_target fickle)" lock
    [[ $output == *"in/seed1 died once and did not repeat"* ]]
    rm lock
    run afl-showmap -i in -o maps -- "$(compile_target fickle)" lock
    [[ $output == *"in/seed1 died once and did not repeat"*"Crashes: 1"* ]]
    run -3 afl-replay -i in -- "$(compile_target fickle)" roomy-limit
    [[ $output != *"did not repeat"* ]]
}

@test "a program that limits its files does not die of writing to a tool's stderr" {
    make_seeds in a b
    for habit in small-files checked-writes; do
        run -0 afl-replay -i in -- "$(compile_target fickle)" "$habit"
    done
}
