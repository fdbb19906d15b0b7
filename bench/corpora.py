"""Gives each target one fixed corpus, for the measurements that replay inputs."""

import shutil
from pathlib import Path

from bench.builds import build
from bench.contenders import CONTENDERS
from bench.plans import Trial
from bench.request import Request
from bench.targets import Target
from bench.trials import is_done, run_trial, trial_folder


def corpus_for(target: Target, request: Request) -> Path:
    """A flat copy of --corpus, or else of the queue of MobFuzz's first trial, run if need be."""
    corpus = request.results / "corpora" / target.name
    if corpus.exists() and not request.corpus:
        return corpus
    trial = Trial(target, CONTENDERS["mobfuzz"], 1)
    if not request.corpus and not is_done(trial, request.results):
        build(target, trial.contender.variant)
        run_trial(trial, request.seconds, request.results)
    source = request.corpus or trial_folder(trial, request.results) / "out" / "queue"
    copy = corpus.with_name(f"{target.name}.given" if request.corpus else f"{target.name}.partial")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".*"))
    return copy if request.corpus else copy.rename(corpus)
