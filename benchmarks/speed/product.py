"""The product as its users run it, under default settings."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import msgspec

from benchmarks.speed.bench import Bench, Json, timed
from benchmarks.speed.figures import rate
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.steps.analyser import Analyser

_COMMAND = [sys.executable, "-m", "tdtstream"]
_ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith("TDTSTREAM_")}
#: Enough to load the kernels, and too few to take any time.
OPENING_ARTICLES = 50


def run(*arguments: str | Path, program: Sequence[str] = _COMMAND) -> float:
    """Seconds that a command takes. It must succeed."""
    seconds, result = timed(
        lambda: subprocess.run(
            [*program, *arguments],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=_ENVIRONMENT,
            text=True,
        )
    )
    if result.returncode:
        raise RuntimeError(f"tdtstream {arguments[0]} failed: {result.stderr[-2000:]}")
    return seconds


def first_event(path: Path) -> float:
    """Seconds from starting `replay` to reading its first line."""
    started = time.perf_counter()
    command = [*_COMMAND, "replay", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=_ENVIRONMENT) as process:
        assert process.stdout
        line = process.stdout.readline()
        seconds = time.perf_counter() - started
        process.stdout.read()
    if process.returncode or not line:
        raise RuntimeError("tdtstream replay gave no event")
    return seconds


@dataclass(frozen=True)
class Timing:
    #: Seconds for one article, without and with a share of the start-up.
    each: float
    each_with_startup: float
    startup: float


class Job:
    """A command over a plain JSON Lines file, which is the last of its arguments.

    Its start-up is the time that it takes on the first few articles alone. Subtracting that
    flatters it, since workers analyse ahead during start-up. So both rates are reported.
    """

    def __init__(
        self,
        bench: Bench,
        articles: Sequence[Json],
        *arguments: str | Path,
        program: Sequence[str] = _COMMAND,
    ) -> None:
        self._run = partial(run, program=program)
        self._count = len(articles)
        self._whole = [*arguments, bench.write(f"whole-{id(self)}", articles)]
        self._opening = [*arguments, bench.write(f"open-{id(self)}", articles[:OPENING_ARTICLES])]
        self._run(*self._opening)  # Compiles the kernels.

    def __call__(self) -> Timing:
        startup = min(self._run(*self._opening), self._run(*self._opening))
        whole = self._run(*self._whole)
        if whole <= startup or self._count <= OPENING_ARTICLES:
            # Too little input to tell the two apart, so err on the slow side.
            return Timing(whole / self._count, whole / self._count, startup)
        return Timing(
            (whole - startup) / (self._count - OPENING_ARTICLES), whole / self._count, startup
        )


def each(timings: Sequence[Timing]) -> list[float]:
    return [timing.each for timing in timings]


def describe(timings: Sequence[Timing]) -> str:
    overall = rate([timing.each_with_startup for timing in timings])
    startup = median(timing.startup for timing in timings)
    return f"{rate(each(timings))}, or {overall} with {startup:.1f} s of start-up"


def analyse(analyser: Analyser, articles: Sequence[Json]) -> list[Analysed]:
    analysed = []
    for result in analyser.analyse([InputRecord(msgspec.json.encode(one)) for one in articles]):
        if isinstance(result, Rejection):
            raise RuntimeError(f"an article was rejected: {result.message}")
        analysed.append(result)
    return analysed
