"""The benchmark's own arithmetic and scheduling, on which every published figure rests."""

import bz2
import os
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from bench import cores, plans
from bench.bugs.aiming import changed_lines
from bench.commands import BenchError
from bench.comparison import a12, median_and_range
from bench.engines import libfuzzer_runs
from bench.samples import MAX_SAMPLE_BYTES, write_samples
from bench.sources import source_lines


class Aims(unittest.TestCase):
    def test_a_patch_aims_at_upstream_lines_though_an_earlier_one_has_moved_them(self) -> None:
        upstream, before = b"a b c d e".split(), b"x y a b c d e".split()
        self.assertEqual(changed_lines(upstream, before, b"x y a B c d new e".split()), {2, 5})
        self.assertEqual(changed_lines(upstream, before, b"x Y a b c d e".split()), {1})


class Statistics(unittest.TestCase):
    def test_a12_is_the_share_of_pairs_won_with_ties_halved(self) -> None:
        self.assertEqual(a12([3, 4], [1, 2]), 1)
        self.assertEqual(a12([1, 2], [1, 2]), 0.5)
        self.assertEqual(a12([1, 3], [2, 3]), 0.375)

    def test_a_summary_is_the_median_and_the_range(self) -> None:
        self.assertEqual(median_and_range([90000, 1.5, 1200]), "1,200 (1.5 to 90,000)")

    def test_libfuzzer_is_credited_with_the_runs_of_every_start(self) -> None:
        log = (
            "INFO: Seed: 1\n#2\tINITED\n#64\tpulse\nstat::number_of_executed_units: 100\n"
            "INFO: Seed: 2\n#2\tINITED\n#30\tNEW\n"
        )
        self.assertEqual(libfuzzer_runs(log), 130)


class Scheduling(unittest.TestCase):
    def test_every_pair_runs_as_often_on_one_core_as_on_the_other(self) -> None:
        for plan in plans.PLANS:
            pairs = plans.choose(plan, [], [])
            for hand in plans.deal(pairs, trials=4, cores=2):
                counts = Counter((trial.target.name, trial.contender.name) for trial in hand)
                self.assertEqual(counts, dict.fromkeys(plans.PLANS[plan], 2))

    def test_libfuzzer_is_given_only_harnesses(self) -> None:
        pairs = plans.choose("speed", ["readelf", "cjson"], ["libfuzzer"])
        self.assertEqual([target.name for target, _ in pairs], ["cjson"])

    def test_every_job_is_done_once_and_on_a_single_core(self) -> None:
        done: list[tuple[int, int]] = []
        cores.share_out(
            range(50),
            cores.available(),
            lambda job: done.append((job, len(os.sched_getaffinity(0)))),
        )
        self.assertEqual(sorted(done), [(job, 1) for job in range(50)])

    def test_a_failed_job_is_reported_and_no_other_starts(self) -> None:
        started = []

        def fail(job: int) -> None:
            started.append(job)
            raise BenchError

        with self.assertRaises(BenchError):
            cores.share_out(range(5), cores.available()[:1], fail)
        self.assertEqual(started, [0])


class Sources(unittest.TestCase):
    def test_samples_are_unpacked_distinct_and_small(self) -> None:
        files = {"a.bz2": bz2.compress(b"one"), "b": b"one", "c": b"", "d": b"other"}
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            for name, contents in {**files, "e": bytes(MAX_SAMPLE_BYTES + 1)}.items():
                (root / name).write_bytes(contents)
            write_samples(root, ("*",), root / "out")
            kept = [path.read_bytes() for path in sorted(root.glob("out/*"))]
            self.assertEqual(kept, [b"one", b"other"])
            with self.assertRaises(BenchError):
                write_samples(root, ("*.none",), root / "none")

    def test_sources_come_from_the_distributions_own_release(self) -> None:
        index = "Debian|file:/a|b|main\nDebian|file:/a|b-security|main\nOther|file:/c|d|main\n"
        self.assertEqual(source_lines(index * 2), ["deb-src file:/a b main"])
