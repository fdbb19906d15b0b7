#!/usr/bin/env bats
# Output folders of earlier releases. test/folders/formatN.tar.gz was written by a release of format
# N, with `-s 1 -E 20000 --round 0.02 --nic-threshold -0.001 -- ./program branch @@` on stages_bugs.c.

bats_require_minimum_version 1.5.0
load helpers
load fuzzing

# counter NAME: its value in the state file.
counter() {
    grep -a "^$1 " out/mobfuzz_state | tr -d '\0' | grep -aoE ' [-0-9.e+]+' | head -n 1 | tr -d ' '
}

# of_stage FOLDER KEY STAGE
of_stage() {
    stat_of "$1" "$2" | tr ' ' '\n' | sed -n "s/^$3=//p"
}

@test "a folder of format 1 resumes with all its totals, and with what the bandit and NIC had learned" {
    tar xzf "$ROOT/test/folders/format1.tar.gz"
    cp -r out old
    entries=$(count_entries old/queue)

    # Enough runs to calibrate the entries, and one more, which trims.
    IN=- run -0 fuzz branch $((entries + 8 * (entries < 32 ? entries : 32) + 1)) --round 0.02
    [[ $output != *WARNING* && $output != *"starts anew"* ]]
    diff <(contents old/queue) <(contents out/queue)
    # Operators that the folder does not know follow, with no runs.
    diff old/operators.csv <(grep -v -- '-messages\?,0,0$' out/operators.csv)
    (($(stat_of out execs_done) > $(stat_of old execs_done)))
    for key in cycles_done total_crashes last_path round visits clamped_visits nic_runs nic_execs \
        nic_finds nic_front; do
        [[ $(stat_of out "$key") == "$(stat_of old "$key")" ]]
    done
    for key in stage_execs stage_finds stage_ms; do
        for stage in compare deterministic havoc nic; do
            [[ $(of_stage out "$key" "$stage") == "$(of_stage old "$key" "$stage")" ]]
        done
    done
    (($(stat_of out nic_execs) > 0))
    [[ $(counter 'arm.speed+stack+cmp.rounds') -gt 0 && $(counter 'nic\.[a-z+]*\.[a-z-]*') -gt 0 ]]
}

@test "a counter that the state file lacks or does not know costs none of the others" {
    fuzz branch 3000
    havoc=$(of_stage out stage_execs havoc)
    [[ $(counter stage.havoc.runs) -eq $havoc && -z $(counter stage.sync.runs) ]]
    IN=- fuzz branch 3000 --objectives speed,stack,cmp,work
    (($(of_stage out stage_execs havoc) > havoc && $(stat_of out execs_done) == 6000))
}
