#!/usr/bin/env bats
# afl-slurm on a real Slurm of one node, which listens only on loopback and lives in a scratch folder.

export BATS_TEST_TIMEOUT=420
load ../e2e/helpers

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

write_configuration() {
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=localhost Default=YES State=UP MaxTime=2
EnforcePartLimits=ALL
END
}

# daemon COMMAND...
daemon() {
    "$@" >"$1.log" 2>&1 3>&- &
    daemons+=($!)
}

node_is_idle() {
    [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]
}

queue_is_empty() {
    sleep 1
    [[ -z $(squeue -h) ]]
}

setup() {
    enter_scratch_folder
    export PATH=$PATH:/usr/sbin SLURM_CONF=$PWD/slurm.conf
    daemons=()
    mkdir state spool
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    write_configuration
    daemon munged --foreground --force --key-file=munge.key --socket="$PWD/munge.socket" \
        --pid-file=munge.pid --seed-file=munge.seed
    eventually test -S munge.socket
    daemon slurmctld -D
    daemon slurmd -D -N localhost
    eventually node_is_idle
}

teardown() {
    tail -n 20 ./*.log "shared out"/logs/* || true
    timeout 10 scancel --partition=test || true
    for _ in {1..40}; do ! queue_is_empty || break; done
    kill "${daemons[@]}"
    wait "${daemons[@]}" || true
}

has_run() {
    [[ -e $1/fuzzer_stats ]] && (($(stat_of "$1" execs_done) > $2))
}

@test "tasks share their finds, resume after a kill, stop in time, and their results are gathered" {
    out="shared out"
    make_seeds in "(1 [2 {3)))" "!x"
    cp "$(compile_target triage_bugs -O1)" program
    "$ROOT/cluster/afl-slurm" -i in -o "$out" --tasks 2 --cpus 2 --minutes 2 --margin 60 \
        --fuzz --round --fuzz 5 -- ./program @@ >submitted
    job=$(awk '{ print $2 }' submitted)

    eventually has_run "$out/task2-01" 2000
    supervisor=$(ps -o ppid= "$(stat_of "$out/task2-01" fuzzer_pid)" | xargs)
    instances=$(pgrep -P "$supervisor")
    # shellcheck disable=SC2086
    kill -KILL "$supervisor" $instances
    before=$(stat_of "$out/task2-01" execs_done)
    ls "$out/task2-01/queue" >kept
    eventually scontrol requeue "${job}_2"
    eventually queue_is_empty

    [[ $(cd "$out" && echo task*) == "task1-01 task1-02 task2-01 task2-02" ]]
    has_run "$out/task2-01" "$before"
    [[ -z $(comm -23 kept <(ls "$out/task2-01/queue")) ]]
    (($(grep -c '^afl-fuzz' "$out/logs/task2.log") == 2))
    for task in 1 2; do
        grep 'Stopped after' "$out/logs/task$task.log"
        (($(grep -c 'TIME LIMIT' "$out/logs/task$task.log") == 0))
    done
    [[ -s $out/task1-01/.synced/task2-01 && -s $out/task2-02/.synced/task1-02 ]]

    [[ $(json '{b["kind"] for b in j["bugs"]} >= {"abort", "stack-overflow"}' \
        <"$out/results/triage.json") == True ]]
    (($(find "$out/results/corpus" -type f | wc -l) > 5))
}
