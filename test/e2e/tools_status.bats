#!/usr/bin/env bats
# The commands that report on campaigns and on the machine: afl-whatsup, afl-plot and afl-gotcpu.

bats_require_minimum_version 1.5.0
load helpers

# write_stats FOLDER KEY VALUE...
write_stats() {
    mkdir -p "$1/queue"
    printf '%-18s: %s\n' "${@:2}" >"$1/fuzzer_stats"
}

write_plot_data() {
    mkdir -p "$1"
    {
        echo '# unix_time, cycles_done, cur_path, paths_total, pending_total, pending_favs, map_size'
        printf '%s, 0, 1, 5, 4, 2, 0.25%%, 1, 0, 2, 900.50\n' 1700000000 1700000005 1700000400
    } >"$1/plot_data"
}

is_png() {
    [[ $(head -c 4 "$1" | tail -c 3) == PNG ]]
}

@test "afl-whatsup adds up living instances of AFL and AFL++, and dead ones with -d" {
    write_stats sync/afl start_time 1000 last_update 4600 fuzzer_pid $$ execs_done 3600000 \
        paths_total 10 cur_path 5 pending_favs 1 pending_total 4 unique_crashes 2 afl_banner one
    write_stats sync/aflpp start_time 1000 last_update 1001 run_time 90000 fuzzer_pid $$ \
        execs_done 9000000 corpus_count 8 cur_item 2 pending_favs 3 pending_total 6 saved_crashes 3
    write_stats sync/dead fuzzer_pid 2147483647 unique_crashes 100

    run -0 afl-whatsup sync
    [[ $output == *'path 5/10 (50%)'*'path 2/8 (25%)'*'dead or running remotely'* ]]
    run -0 afl-whatsup -s sync
    [[ $output != *'>>>'* ]]
    for line in '       Fuzzers alive : 2' '      Dead or remote : 1 ' \
        '      Total run time : 1 days, 2 hours' '         Total execs : 12 million' \
        '    Cumulative speed : 1100 execs/sec' '       Pending paths : 4 faves, 10 total' \
        '  Pending per fuzzer : 2 faves, 5 total' '       Crashes found : 5 locally unique'; do
        [[ $output == *$'\n'"$line"* ]]
    done
    run -0 afl-whatsup -s -d sync
    [[ $output == *'Crashes found : 105 '* ]]
}

@test "afl-whatsup treats a stats file as text, whatever it holds" {
    # shellcheck disable=SC2016 # The text is meant to look like a command.
    write_stats 'sync/a b' fuzzer_pid $$ afl_banner '$(touch ran)`touch ran`"'$'\e[2J' \
        execs_done -5 paths_total 99999999999999999999999
    mkdir sync/empty sync/binary
    touch sync/empty/fuzzer_stats
    head -c 999 /bin/sh >sync/binary/fuzzer_stats
    run -0 afl-whatsup sync
    [[ ! -e ran && $output == *'(touch ran)'* && $output != *$'\e'* ]]
    [[ $output == *'Fuzzers alive : 1'*'Dead or remote : 2'* ]]
}

@test "afl-whatsup and afl-plot read the folder of a real campaign" {
    make_seeds in abc
    afl-fuzz -i in -o out -s 1 -E 1000 -t 20 --round 0.05 -- "$(compile_target tools_letters -O0)" @@
    run -0 afl-whatsup -d out
    [[ $output == *"($(stat_of out execs_done))"* && $output == *'executor '* ]]
    afl-plot out page
    is_png page/exec_speed.png
}

@test "afl-plot draws AFL's three charts, and sets an old page aside" {
    write_plot_data out
    printf '1700000' >>out/plot_data
    mkdir page && echo old >page/index.html
    afl-plot out page
    for chart in high_freq low_freq exec_speed; do
        is_png "page/$chart.png"
        grep -q "src=\"$chart.png\"" page/index.html
    done
    [[ $(<page/index.html.orig) == old && ! -e page/objectives.png ]]
}

@test "afl-plot draws the objectives from rounds.csv" {
    write_plot_data out
    printf '%s\n' round,run_time,combination,speed,stack,cmp,nic 1,60,speed+cmp,900,4000,, >out/rounds.csv
    afl-plot out before
    echo 2,120,stack,700,9000,35.5,1 >>out/rounds.csv
    afl-plot out after
    is_png after/objectives.png
    grep -q objectives.png after/index.html
    run -1 cmp before/objectives.png after/objectives.png
}

@test "afl-plot keeps banners and paths as text" {
    # shellcheck disable=SC2016 # The text is meant to look like a command.
    name='`touch ran`'"'\" <b>&"
    write_plot_data "$name"
    write_stats "$name" afl_banner "<script>$name"
    afl-plot "$name" "page $name"
    is_png "page $name/low_freq.png"
    run -1 grep -e '<script>' -e '<b>' "page $name/index.html"
    grep -q '&#60;script&#62;.touch ran' "page $name/index.html"
    [[ -z $(find . -name ran) ]]
}

@test "afl-plot says what is missing" {
    mkdir out
    run -1 afl-plot out page
    [[ $output == *plot_data* ]]
    write_plot_data out
    run -1 env PATH=/nonexistent "$ROOT/afl-plot" out page
    [[ $output == *gnuplot* ]]
}

@test "afl-gotcpu rates each allowed core, and its exit status is its verdict" {
    run afl-gotcpu
    verdicts=(PASS CAUTION FAIL)
    [[ $output == *">>> ${verdicts[status]}: "* ]]
    [[ $(grep -cE 'Core #[0-9]+: (AVAILABLE|CAUTION|OVERBOOKED)' <<<"$output") == "$(nproc)" ]]
}
