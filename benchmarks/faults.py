"""A seeded run of faults against a loaded deployment, on a broker of its own.

    python -m benchmarks.faults DATA [--faults 204] [--seed 1] [--tagger MODEL]

The seed fixes the faults, their order and their delays; what each one interrupts is up to the
scheduler. The exit status is 1 if anything was lost or repeated, or differs from `replay`.
"""

import argparse
import asyncio
import gzip
import json
import random
import sys
import tempfile
from pathlib import Path

from tools.rig.faults import EVERY_FAULT, run_faults
from tools.rig.proxy import proxied_broker


async def main() -> None:
    parser = argparse.ArgumentParser(description="Hurt a deployment, and audit its output.")
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--faults", type=int, default=6 * len(EVERY_FAULT))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--partitions", type=int, default=1, help="of the input")
    parser.add_argument("--tagger", type=Path, help="a model, to tag the articles as well")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep each process's log")
    parser.add_argument("--break-commit-order", action="store_true", help="the audit must fail")
    options = parser.parse_args()

    with gzip.open(options.data / "streams/wikinews_en.jsonl.gz") as file:
        articles = file.read().splitlines()
    chance, faults = random.Random(options.seed), []
    while len(faults) < options.faults:
        faults += chance.sample(EVERY_FAULT, len(EVERY_FAULT))
    with tempfile.TemporaryDirectory() as scratch:
        async with proxied_broker(Path(scratch)) as proxy:
            report = await run_faults(
                proxy,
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
