# The parts of the benchmark that need no download and no clock.

load helpers

@test "the benchmark's statistics and scheduling are right" {
    PYTHONPATH=$ROOT python3 -B -m unittest discover -s "$ROOT/test/bench"
}

@test "the benchmark names the targets that it knows when given another" {
    PYTHONPATH=$ROOT run python3 -B -m bench run --targets readelf,nonesuch
    [ "$status" -eq 2 ]
    [[ $output == *"'nonesuch' is not one of readelf, xmllint"* ]]
}
