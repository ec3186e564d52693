"""Mends JSON whose text was cut in the middle of an emoji, as news APIs' excerpts often are."""

import re

#: An escaped backslash or a whole pair of surrogates, both of which stay, or else half a pair.
_ESCAPE = re.compile(
    rb"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)


def mend_half_characters(json: bytes) -> bytes:
    """Each half becomes U+FFFD, the replacement character."""
    return _ESCAPE.sub(lambda found: found[1] or rb"\ufffd", json)
