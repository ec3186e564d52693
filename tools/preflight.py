"""Says at once whether `make` can install on this Python, and prints pip's options for it.

It runs before anything is installed, on whatever Python 3 the machine has.
"""

from __future__ import annotations

import platform
import sys

PINS = "tools/constraints.txt"
OLDEST, NEWEST = (3, 11), (3, 14)
#: numba 0.62 was the last with wheels for these Macs, and it ends at this Python.
NEWEST_ON_INTEL_MACS = (3, 13)


def pip_options(version: tuple[int, ...], system: str, machine: str) -> str:
    is_intel_mac = (system, machine) == ("Darwin", "x86_64")
    newest = NEWEST_ON_INTEL_MACS if is_intel_mac else NEWEST
    if not OLDEST <= version[:2] <= newest:
        sys.exit(
            f"On this machine tdtstream's libraries have wheels for Python {_name(OLDEST)} to "
            f"{_name(newest)}, and this is {_name(version)}. "
            f"Name another: make PYTHON=python{_name(newest)} ..."
        )
    return "--prefer-binary" if is_intel_mac else f"--constraint {PINS}"


def _name(version: tuple[int, ...]) -> str:
    return f"{version[0]}.{version[1]}"


if __name__ == "__main__":
    print(pip_options(sys.version_info[:2], platform.system(), platform.machine()))
