"""Showing other people's text on a terminal."""

import json
import re
import sys
from collections.abc import Iterable

#: Control characters, and those that reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Spell out what a terminal would obey. A line of JSON keeps its meaning."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def print_error(line: str) -> None:
    print(escape_controls(line), file=sys.stderr)


def say(message: str) -> None:
    """Tell the person something that is no part of the command's output."""
    print_error(f"tdtstream: {message}")


def print_lines(items: Iterable[object]) -> None:
    """Print JSON Lines."""
    for item in items:
        print(escape_controls(json.dumps(item, ensure_ascii=False)))
