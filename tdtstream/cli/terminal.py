"""Showing other people's text on a terminal."""

import re

#: Control characters, and those that reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Spell out what a terminal would obey. A line of JSON keeps its meaning."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
