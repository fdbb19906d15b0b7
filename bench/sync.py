"""Whether the cost of sync follows the new entries, or the size of the peers' queues."""

import tempfile
from pathlib import Path

from bench.commands import output_of
from bench.places import BUILD
from bench.request import Request
from bench.results import Row, publish

_PEERS = 64
_QUEUE_SIZES = (1_000, 10_000)


def sync(request: Request) -> None:
    """Time a look at 64 peers of 1,000 and of 10,000 entries, by how many entries are new."""
    rows: list[Row] = []
    for size in _QUEUE_SIZES:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            lines = output_of(
                [BUILD / "bench/sync_cost/measure", Path(scratch), str(_PEERS), str(size)]
            )
        times = dict(line.split("\t") for line in lines.splitlines())
        rows.append({"Entries of each peer": f"{size:,}", **times})
    publish(request.results, "sync", rows, rows)
