"""Reads true tags, which come as a list or as one cell of text."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.records.limits import MAX_TAG_LENGTH
from tdtstream.records.tags import tag_key
from tdtstream.steps.parsing.fields import describe_mismatch

#: A list, or a cell that cannot be split until its file has shown its separator.
Written = tuple[str, ...] | str

#: In order of preference: those least likely to be inside a tag's name come first.
_SEPARATORS = ("|", "｜", "\n", "\t", ";", "；", ",", "，", "、")
_ANY_SEPARATOR = re.compile(f"[{''.join(_SEPARATORS)}]")
#: JSON's lists, and Python's and NumPy's lists, tuples and sets. "(Un)employment" is none.
_LIST = re.compile(r"""\[(.*)\]|[({](\s*['"].*['"],?\s*)[)}]""", re.DOTALL)
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")
_FLAGS = re.compile(r"[\s,;|]*(?:(?:[01](?:\.0*)?|true|false)(?:[\s,;|]+|$))+", re.IGNORECASE)


def read_tags(value: Any, path: str) -> Written:
    """Raises `RejectedError` if it cannot be tags."""
    if isinstance(value, str):
        value = _open_brackets(value.strip())
    elif type(value) is int:
        value = [value]
    if isinstance(value, str):
        _check_lengths(_ANY_SEPARATOR.split(value))
        return value
    if isinstance(value, dict) and value and all(flag in (0, 1) for flag in value.values()):
        return tuple(name for name, flag in value.items() if flag)
    if isinstance(value, list) and all(
        isinstance(tag, str | int) or tag in (0, 1) for tag in value
    ):
        return _check_lengths(map(str, value))
    raise RejectedError("bad_field", describe_mismatch(value, path, "a list of strings"))


def _open_brackets(cell: str) -> list[str] | str:
    if not (match := _LIST.fullmatch(cell)):
        return cell
    try:
        return msgspec.json.decode(cell, type=list[str])
    except msgspec.DecodeError:
        inside: str = match[match.lastindex or 0]
        return [single or double for single, double in _QUOTED.findall(inside)] or inside


def _check_lengths(tags: Iterable[str]) -> tuple[str, ...]:
    checked = tuple(name for tag in tags if (name := tag.strip()))
    if any(len(tag) > MAX_TAG_LENGTH for tag in checked):
        raise RejectedError("too_large", f"a tag is over {MAX_TAG_LENGTH} characters")
    return checked


def split_tags(
    written: Collection[Written], origin: str, whole_names: Iterable[str] = ()
) -> dict[Written, tuple[str, ...]]:
    """The tags in each value that one file holds. `whole_names` are never cut at their commas."""
    _refuse_flags(written, origin)
    cells = [value for value in written if isinstance(value, str)]
    whole = {tag_key(name) for name in whole_names if "," in name}
    marks = [mark for mark in _SEPARATORS if any(mark in cell for cell in cells)] or [","]
    readings = [{cell: _split(cell, mark, whole) for cell in cells} for mark in marks]
    # The right separator gives the fewest different tags: with a wrong one, "a|b" and "a|c" are
    # each a tag of their own.
    reading = min(readings, key=lambda each: len({tag for tags in each.values() for tag in tags}))
    try:
        return {
            value: _check_lengths(reading[value]) if isinstance(value, str) else value
            for value in written
        }
    except RejectedError as error:
        raise TdtstreamError(f"{origin}: {error}: use one separator throughout") from error


def _split(cell: str, mark: str, whole: set[str]) -> list[str]:
    pieces, tags = cell.split(mark), []
    longest = max((name.count(mark) for name in whole), default=0) + 1
    while pieces:
        runs = (n for n in range(longest, 1, -1) if tag_key(mark.join(pieces[:n])) in whole)
        length = next(runs, 1)
        tags.append(mark.join(pieces[:length]).strip())
        del pieces[:length]
    return list(filter(None, tags))


def _refuse_flags(written: Collection[Written], origin: str) -> None:
    """One-hot labels would train the two tags 0 and 1, and score perfectly."""
    rows = [value if isinstance(value, str) else ", ".join(value) for value in written if value]
    several = [row for row in rows if re.search(r"[^\s,;|][\s,;|]+[^\s,;|]", row)]
    if rows and len(several) == len(rows) and all(map(_FLAGS.fullmatch, rows)):
        raise TdtstreamError(
            f"{origin}: the tags are one-hot flags, such as [{rows[0][:40]}], which do not say "
            "what each tag is called: give the names of the tags that an article has"
        )
