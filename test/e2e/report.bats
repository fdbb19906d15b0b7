#!/usr/bin/env bats
# afl-report's page, as headless Chromium sees it.

bats_require_minimum_version 1.5.0
load helpers

# Each of these would run, or change the page, if it were not escaped.
readonly TRAP='"><script>document.title="RAN"</script><img src=x>'

# browse PAGE: prints the document as it stands once loaded.
browse() {
    local browser flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update)
    browser=$(command -v chromium chromium-browser | head -1)
    (($(id -u) != 0)) || flags+=(--no-sandbox)
    "$browser" "${flags[@]}" --user-data-dir="$PWD/browser" --dump-dom "file://$PWD/$1" 2>/dev/null
}

@test "the page has its bugs, charts, yields and source, and users' text stays text" {
    command -v chromium chromium-browser >/dev/null || skip "Chromium is not installed"
    source='<b>&"bugs".c'
    { cat "$TARGETS/triage_bugs.c" && echo "/* $TRAP */"; } >"$source"
    afl-clang-fast -O1 "$source" -o program
    clang -fprofile-instr-generate -fcoverage-mapping "$source" -o counting
    make_seeds in "(1)" '!abort'
    afl-fuzz -i in -o '<out>' -s 1 -E 4000 --round 0.01 -T "$TRAP" -- ./program @@
    echo harmless >'<out>/crashes/id:000099,<img src=x>'
    afl-report '<out>' -o page.html --minimise 0.2 --coverage counting

    # Without its policy, and with a probe of ours, to see what the browser made of it.
    sed -i '/Content-Security-Policy/d' page.html
    cat >>page.html <<'END'
<script>onload = () => document.body.append(`[${document.scripts.length} script, ` +
    `${[...document.images].map(image => image.naturalWidth)}]`)</script>
END
    browse page.html >seen
    grep -F '[1 script, 1000,1000,1000]' seen
    grep -F '<title>Fuzzing report: _&gt;&lt;script&gt;' seen
    grep -F 'abort in run_command at &lt;b&gt;&amp;"bugs".c:' seen
    grep -F 'id:000099,&lt;img src=x&gt;' seen
    grep -F '<td>nest-blocks</td>' seen
    tr -d '\n' <seen | grep -qE 'sandbox="" srcdoc="[^"]*parse_group'
    run ! grep -E '(src|href)="[^d]' page.html
}

@test "a stalled, unstable campaign gets advice, and a lost program does not stop the report" {
    mkdir -p out/crashes
    echo input >out/crashes/id:000000
    printf '%s : %s\n' start_time 1000 last_update 9000 last_path 2000 execs_done 9000000 \
        stability 61.50% command_line 'afl-fuzz -i in -o out -- ./gone @@' >out/fuzzer_stats
    afl-report out
    grep 'has stalled: nothing new was found in the last 1h 56m 40s' out/report.html
    grep 'unstable: only 61%' out/report.html
    grep 'not sorted into bugs: there is no .*gone' out/report.html

    sed -i 's/2000/8990/; s/61.50/100/' out/fuzzer_stats
    afl-report --no-triage -o - out | grep 'nothing wrong'
}

@test "a folder of instances, AFL++'s among them, gets a part for each" {
    require_aflpp
    program=$(compile_target quiet_overflows -O1)
    make_seeds in iaib
    afl-fuzz -i in -o out -S ours -s 1 -E 500 -- "$program" @@
    aflpp afl-fuzz -i in -o out -S theirs -V 1 -- "$program" @@
    afl-report out
    grep -F '<summary>ours</summary>' out/report.html
    grep -F '<summary>theirs</summary>' out/report.html
}
