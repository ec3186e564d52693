"""The many ways in which feeds write a date."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo

import dateutil.parser

#: Placeholders for "no date", such as Go's and .NET's year 1, fall outside these.
_EARLIEST = datetime(1000, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(9999, 12, 31, tzinfo=UTC).timestamp()
#: Epoch seconds that are taken for milliseconds all fall in 1970.
_EARLIEST_ARRIVAL = datetime(1971, 1, 1, tzinfo=UTC).timestamp()
#: As seconds this is the year 5138, and as milliseconds 1973.
_LARGEST_SECONDS = 1e11
_LONGEST_TEXT = 80

#: RFC 2822's zone names, and other common ones with a single meaning in news.
_ZONE_HOURS = {
    **{"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8},
    **{"PDT": -7, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8},
    **{"SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}

#: Epoch time, unless it is a date and time with no separators, as in 20250304090000.
_NUMBER = re.compile(r"-?\d{9,}(\.\d+)?|\d\.\d+E\+?\d+", re.ASCII)
_COMPACT = re.compile(r"(19|20)\d{12}", re.ASCII)
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])\d\d?[/.-]\d\d?[/.-]\d\d")
_RESPELLINGS = [
    (re.compile(r"\(.*?\)|\[.*?\]|(?<=[+-]\d{4}) [A-Z]+$"), " "),
    (re.compile(r"(\d+)年\s*(\d+)月\s*(\d+)日"), r"\1-\2-\3 "),
    (re.compile(r"時(?=\d)|分(?=\d)"), ":"),
    (re.compile(r"[分秒]"), ""),
    # dateutil would read GMT+9 as POSIX does, nine hours west.
    (re.compile(r"(GMT|UTC)(?=[+-]\d)"), ""),
    (re.compile(r"(?<=\d\d:\d\d):60"), ":59"),
]


def read_date(value: object, zone: tzinfo) -> float | None:
    """Return epoch seconds, or ``None`` if `value` is not plainly one moment."""
    try:
        if isinstance(value, str):
            seconds = _from_text(value, zone)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            seconds = _from_number(value, zone)
        else:
            return None
    except (ValueError, ArithmeticError):
        return None
    return seconds if _EARLIEST <= seconds <= _LATEST else None


def read_arrival(timestamp: float | None) -> float | None:
    """A Kafka record's timestamp, unless its producer plainly gave it in the wrong unit."""
    return timestamp if timestamp and _EARLIEST_ARRIVAL <= timestamp <= _LATEST else None


def _from_number(number: float, zone: tzinfo) -> float:
    if isinstance(number, int) and 1900_01_01 <= number <= 2099_12_31:
        return _from_text(str(number), zone)
    seconds = float(number)
    for _finer_unit in ("milliseconds", "microseconds", "nanoseconds"):
        if abs(seconds) >= _LARGEST_SECONDS:
            seconds /= 1000
    return seconds


def _from_text(text: str, zone: tzinfo) -> float:
    if len(text) > _LONGEST_TEXT:
        raise ValueError("too long for a date")
    text = text.strip().upper()
    if ":" not in text and _NUMBER.fullmatch(text):
        if not _COMPACT.fullmatch(text):
            return _from_number(float(text), zone)
        text = f"{text[:8]}T{text[8:]}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _from_free_text(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def _from_free_text(text: str) -> datetime:
    text = unicodedata.normalize("NFKC", text)
    if _DAY_AND_MONTH.search(text) or text.isdigit():
        raise ValueError("the order of day and month would be a guess")
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    # A date with no year keeps the default's, and so falls out of range.
    return dateutil.parser.parse(text, default=datetime.min, tzinfos=_named_zone)


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name in _ZONE_HOURS else None
