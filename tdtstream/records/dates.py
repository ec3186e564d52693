"""The many ways in which feeds write a date."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

DateOrder = Literal["day_first", "month_first"]

#: Placeholders for "no date", such as Go's and .NET's year 1, fall outside these.
_EARLIEST = datetime(1000, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(9999, 12, 31, tzinfo=UTC).timestamp()
#: Epoch seconds that are taken for milliseconds all fall in 1970.
_EARLIEST_ARRIVAL = datetime(1971, 1, 1, tzinfo=UTC).timestamp()
#: As seconds this is the year 5138, and as milliseconds 1973.
_LARGEST_SECONDS = 1e11
#: A spreadsheet's count of days, for 2000 to 2050. As seconds it would be a moment in 1970.
_FIRST_SERIAL, _LAST_SERIAL = 36_526, 55_153
_LONGEST_TEXT = 80

#: RFC 2822's zone names, and other common ones with a single meaning in news.
_ZONE_HOURS = {
    **{"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8},
    **{"PDT": -7, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8},
    **{"SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"AST": -4, "ADT": -3, "NDT": -2.5, "AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3},
    **{"WET": 0, "WEST": 1, "MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2, "WAT": 1, "CAT": 2},
    **{"SAST": 2, "EAT": 3, "PKT": 5, "ICT": 7, "WIB": 7, "MYT": 8, "PHT": 8, "AWST": 8},
    **{"ACST": 9.5, "ACDT": 10.5},
}
#: Names that leave summer time to the date.
_ZONE_PLACES = {
    **{"ET": "America/New_York", "CT": "America/Chicago"},
    **{"MT": "America/Denver", "PT": "America/Los_Angeles"},
}
#: Sites often write a feed's dates in their own locale: German, French, Spanish, Italian,
#: Portuguese, Dutch or a Scandinavian one.
_MONTHS = {
    "JAN": "JANUAR JÄN JÄNNER JANV JANVIER ENE ENERO GEN GENNAIO JANEIRO JANUARI",
    "FEB": "FEBRUAR FÉV FÉVR FÉVRIER FEBRERO FEBBRAIO FEV FEVEREIRO FEBRUARI",
    "MAR": "MÄR MÄRZ MRZ MARS MARZO MARÇO MRT MAART MARTS",
    "APR": "AVR AVRIL ABR ABRIL APRILE",
    "MAY": "MAI MAYO MAG MAGGIO MAIO MEI MAJ",
    "JUN": "JUNI JUIN JUNIO GIU GIUGNO JUNHO",
    "JUL": "JULI JUIL JUILLET JULIO LUG LUGLIO JULHO",
    "AUG": "AOÛT AGO AGOSTO AUGUSTUS AUGUSTI",
    "SEP": "SEPTEMBRE SEPTIEMBRE SET SETTEMBRE SETEMBRO",
    "OCT": "OKT OKTOBER OCTOBRE OCTUBRE OTT OTTOBRE OUT OUTUBRO",
    "NOV": "NOVEMBRE NOVIEMBRE NOVEMBRO",
    "DEC": "DEZ DEZEMBER DÉC DÉCEMBRE DIC DICIEMBRE DICEMBRE DEZEMBRO DES DESEMBER",
}
_ENGLISH_MONTH = {name: month for month, names in _MONTHS.items() for name in names.split()}
_WORD = re.compile(r"[^\W\d]+")

#: Epoch time, unless it is a date and time with no separators, as in 20250304090000.
_NUMBER = re.compile(r"-?\d{9,}(\.\d+)?|\d\.\d+E\+?\d+", re.ASCII)
_COMPACT = re.compile(r"(19|20)\d{12}", re.ASCII)
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)[/.-](\d\d?)[/.-]\d\d")
_RESPELLINGS = [
    # A weekday says nothing more, and Spanish Tuesday, "mar", would be read as March.
    (re.compile(r"^(?:[^\W\d]|-)+\.?,?\s*(?=\d\d?\.?[ -](DE )?[^\W\d]{3}.*\d\d)"), ""),
    (re.compile(r"^(?:[^\W\d]|-)+\.?,\s*(?=\d+[/.-]\d+[/.-]\d)| DE(?= )"), ""),
    (re.compile(r"\(.*?\)|\[.*?\]|(?<=[+-]\d{4}) [A-Z]+$"), " "),
    (re.compile(r"(\d+)年\s*(\d+)月\s*(\d+)日"), r"\1-\2-\3 "),
    (re.compile(r"時(?=\d)|分(?=\d)"), ":"),
    (re.compile(r"[分秒]"), ""),
    # dateutil would read GMT+9 as POSIX does, nine hours west.
    (re.compile(r"(GMT|UTC)(?=[+-]\d)"), ""),
    (re.compile(r"(?<=\d\d:\d\d):60"), ":59"),
]


class DateReader:
    """`zone` is that of dates which name none, and `order` settles those such as 01/02/2025."""

    def __init__(self, zone: tzinfo, order: DateOrder | None = None) -> None:
        self._zone = zone
        self._order = order

    def read(self, value: object) -> float | None:
        """Return epoch seconds, or ``None`` if `value` is not plainly one moment."""
        try:
            if isinstance(value, str):
                seconds = self._from_text(value)
            elif isinstance(value, int | float) and not isinstance(value, bool):
                seconds = self._from_number(value)
            else:
                return None
        except (ValueError, ArithmeticError):
            return None
        return seconds if _EARLIEST <= seconds <= _LATEST else None

    def _from_number(self, number: float) -> float:
        if isinstance(number, int) and 1900_01_01 <= number <= 2099_12_31:
            return self._from_text(str(number))
        if _FIRST_SERIAL <= number <= _LAST_SERIAL:
            raise ValueError("days or seconds would be a guess")
        seconds = float(number)
        for _finer_unit in ("milliseconds", "microseconds", "nanoseconds"):
            if abs(seconds) >= _LARGEST_SECONDS:
                seconds /= 1000
        return seconds

    def _from_text(self, text: str) -> float:
        if len(text) > _LONGEST_TEXT:
            raise ValueError("too long for a date")
        text = text.strip().upper()
        if ":" not in text and _NUMBER.fullmatch(text):
            if not _COMPACT.fullmatch(text):
                return self._from_number(float(text))
            text = f"{text[:8]}T{text[8:]}"
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = self._from_free_text(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).timestamp()

    def _from_free_text(self, text: str) -> datetime:
        import dateutil.parser  # A feed with ISO 8601 dates need not wait for the import.

        text = unicodedata.normalize("NFKC", text)
        numbers = _DAY_AND_MONTH.search(text)
        if text.isdigit() or (numbers and not self._order):
            raise ValueError("the order of day and month would be a guess")
        for pattern, spelling in _RESPELLINGS:
            text = pattern.sub(spelling, text)
        text = _WORD.sub(lambda word: _ENGLISH_MONTH.get(word[0], word[0]), text)
        day_first = bool(numbers) and self._order == "day_first"
        # A date with no year keeps the default's, and so falls out of range.
        moment = dateutil.parser.parse(
            text, default=datetime.min, tzinfos=_named_zone, dayfirst=day_first
        )
        # dateutil takes the order as a hint, and would hide a wrong setting.
        if numbers and moment.month != int(numbers[2 if day_first else 1]):
            raise ValueError("day and month are in the other order")
        return moment


def read_arrival(timestamp: float | None) -> float | None:
    """A Kafka record's timestamp, unless its producer plainly gave it in the wrong unit."""
    return timestamp if timestamp and _EARLIEST_ARRIVAL <= timestamp <= _LATEST else None


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name in _ZONE_PLACES:
        return ZoneInfo(_ZONE_PLACES[name])
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name in _ZONE_HOURS else None
