"""A seeded run of faults against a loaded deployment, on a cluster of its own.

    python -m benchmarks.faults DATA [--faults 200] [--brokers 3] [--partitions 2] [--seed 1]

The seed fixes the faults, their order and their delays; what each one interrupts is up to the
scheduler. The exit status is 1 if anything was lost or repeated, or differs from `replay`.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.data import read_lines
from tools.rig.faults import EVERY_FAULT, run_faults
from tools.rig.proxy import proxied_cluster


async def main() -> None:
    parser = argparse.ArgumentParser(description="Hurt a deployment, and audit its output.")
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--brokers", type=int, choices=[1, 3], default=1, help="and replicas")
    parser.add_argument("--only", nargs="+", metavar="KIND", help="such as kill or grow_input")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--partitions", type=int, default=1, help="of the input")
    parser.add_argument("--tagger", type=Path, help="a model, to tag the articles as well")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep each process's log")
    parser.add_argument("--break-commit-order", action="store_true", help="the audit must fail")
    options = parser.parse_args()

    articles = read_lines(options.data, "streams/wikinews_en")
    # An input of one partition stays so, since only then must the events equal those of `replay`.
    kinds = [
        fault
        for fault in EVERY_FAULT
        if (not options.only or fault.kind in options.only)
        and (options.partitions > 1 or fault.kind != "grow_input")
    ]
    if not kinds:
        parser.error("--only leaves no fault")
    chance, faults = random.Random(options.seed), []
    while len(faults) < options.faults:
        faults += chance.sample(kinds, len(kinds))
    with tempfile.TemporaryDirectory() as scratch:
        async with proxied_cluster(Path(scratch), options.brokers) as proxies:
            report = await run_faults(
                proxies,
                options.logs or Path(scratch),
                articles,
                faults[: options.faults],
                options.seed,
                ["--break-commit-order"] * options.break_commit_order,
                options.partitions,
                tagger={"model": options.tagger and str(options.tagger.resolve())},
            )
    print(json.dumps(report, indent=2))
    sys.exit(bool(report["violations"]))


if __name__ == "__main__":
    asyncio.run(main())
