#!/usr/bin/env bats
# Generated programs must do under every executor what they do under exec. PROPERTY_SEEDS names the
# seeds, for a longer search.

bats_require_minimum_version 1.5.0
load helpers

# write_scripts SEED: programs for test/targets/scripted.c. A name that ends in 1 allows rare steps.
write_scripts() {
    rm -rf in && mkdir in
    python3 - "$1" <<'END'
import random, sys
chance = random.Random(int(sys.argv[1]))
for number in range(400):
    name = f"{number:06}{int(number % 10 >= 6)}"
    steps = bytes(chance.randrange(256) for _ in range(3 * chance.randint(1, 24)))
    with open(f"in/{name}", "wb") as script:
        script.write(name.encode() + steps)
END
}

# run_scripts EXECUTOR TARGET: leaves the programs' files and outcomes in the folder EXECUTOR.
run_scripts() {
    rm -rf "$1" && mkdir "$1"
    (cd "$1" && afl-showmap -i ../in -o ../maps -t 20000 --executor "$1" --counters -- "$2" @@ \
        2>../said)
    grep -q "Executor: $1" said
    awk '/^[0-9]+ / { print $1, $2, $3 }' said >"$1/outcomes"
}

agree_with_exec() {
    local seed
    for seed in ${PROPERTY_SEEDS:-1 2}; do
        echo "seed $seed"
        write_scripts "$seed"
        run_scripts exec "$2"
        run_scripts "$1" "$2"
        diff -r --no-dereference exec "$1"
        [[ $(grep -c ' crash' exec/outcomes) -ge 20 && $(grep -c ' ok' exec/outcomes) -ge 250 ]]
    done
}

@test "generated programs end under reset as under exec, and leave the same files" {
    agree_with_exec reset "$(compile_target scripted -lpthread -lrt -lm)"
}

@test "and so do static ones" {
    agree_with_exec reset "$(compile_target scripted -static -lpthread -lrt -lm)"
}

@test "and so they do under fork" {
    PROPERTY_SEEDS=3 agree_with_exec fork "$(compile_target scripted -lpthread -lrt -lm)"
}

# Each is much like the last, as a campaign's inputs are.
write_related_scripts() {
    rm -rf in && mkdir in
    python3 - "$1" <<'END'
import random, sys
chance = random.Random(int(sys.argv[1]))
for number in range(400):
    if number % 20 == 0:
        steps = bytearray(chance.randrange(248) for _ in range(3 * 30))
    mutant = bytearray(steps)
    for _ in range(chance.randrange(4)):
        mutant[chance.randrange(len(steps))] = chance.randrange(256)
    with open(f"in/{number:07}", "wb") as script:
        script.write(b"%07d" % number + mutant)
END
}

@test "mappings that reset keeps for the next run lie, read and fault as a fork's do" {
    mapper=$(compile_target mapper -D_GNU_SOURCE)
    for seed in ${PROPERTY_SEEDS:-1}; do
        write_related_scripts "$seed"
        run_scripts fork "$mapper"
        run_scripts reset "$mapper"
        diff -r fork reset
    done
}
