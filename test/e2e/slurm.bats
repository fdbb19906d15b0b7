#!/usr/bin/env bats
# What afl-slurm asks of sbatch. test/slow/slurm.bats runs the jobs on a real Slurm.

bats_require_minimum_version 1.5.0
load helpers

# This sbatch refuses a job of over 30 minutes. It logs the time limit and words of the others.
setup() {
    enter_scratch_folder
    make_seeds in a
    mkdir fakes
    cat >fakes/sbatch <<'END'
#!/usr/bin/env bash
for word; do
    [[ $word == -* ]] || break
    [[ $word != --time=* ]] || minutes=${word#*=}
done
((minutes <= 30)) || exit 1
echo "$minutes $*" >>jobs
echo "7${CLUSTER:+;$CLUSTER}"
END
    chmod +x fakes/sbatch
    PATH=$PWD/fakes:$PATH
}

submit() {
    rm -f jobs
    "$ROOT/cluster/afl-slurm" -i in -o out "$@" -- /bin/true
}

limits() {
    cut -d' ' -f1 jobs | xargs
}

@test "the last job asks for no more time than the tasks, unless it is told to" {
    submit --minutes 10
    [[ $(limits) == "10 10" ]]
    submit --sbatch --time=20
    [[ $(limits) == "20 20" ]]
    submit --sbatch --time=20 --gather-minutes 25
    [[ $(limits) == "20 25" ]]
}

@test "a refused job is explained, and so is what became of the other" {
    run -1 submit --minutes 31
    [[ $output == *"Slurm refused the tasks"* && ! -e jobs ]]
    run -1 submit --minutes 10 --gather-minutes 31
    [[ $output == *"Slurm refused the last job"*"scancel 7"* ]]
}

@test "the last job waits on the cluster that took the tasks" {
    CLUSTER=north submit --minutes 10 --sbatch --clusters=south,north
    [[ $(tail -n 1 jobs) == *" --dependency=afterany:7 --clusters=north "* ]]
}

@test "a campaign that would have no time or no logs is not submitted in silence" {
    run -0 submit --minutes 2
    [[ $output == *"WARNING: Slurm may signal up to a minute before"* ]]
    run -1 submit --minutes 10 -o 'back\slash'
    [[ $output == *backslash* && ! -e jobs ]]
}
