"""`detect` beside `replay`, each in a fresh process: `python -m benchmarks.notebook FILE`.

FILE is JSON Lines. The time to read it into pandas is taken off that of `detect`.
"""

import argparse
import os
import subprocess
import sys
import time
from statistics import median

ROUNDS = 3
READ = "import sys, pandas; frame = pandas.read_json(sys.argv[1], lines=True)"
DETECT = f"{READ}; import tdtstream; tdtstream.detect(frame, progress=False)"


def seconds(*arguments: str) -> tuple[float, float]:
    """Wall time, and the CPU time of the process and of those that it waits for."""
    before, started = os.times(), time.perf_counter()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    file = parser.parse_args().file
    commands = [("-m", "tdtstream", "replay"), ("-c", READ), ("-c", DETECT)]
    rounds = [[seconds(*command, file) for command in commands] for _ in range(ROUNDS)]
    for column, name in enumerate(("wall", "CPU")):
        ratios = [replay[column] / (both[column] - read[column]) for replay, read, both in rounds]
        print(f"speed of detect over replay's, by {name} time: {median(ratios):.2f}")


if __name__ == "__main__":
    main()
