"""The files of `--articles` and `--topics`."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tdtstream.cli.output import check_destination, write_file
from tdtstream.errors import TdtstreamError
from tdtstream.records.topics import AnyRecord
from tdtstream.steps.outcomes import Outcome

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip")
#: A spreadsheet would run it as a formula.
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")

_encode_lines = msgspec.json.Encoder().encode_lines


@dataclass(frozen=True)
class Tables:
    articles: Path | None
    topics: Path | None

    def check(self, inputs: Sequence[str]) -> None:
        if self.articles and self.topics and self.articles.resolve() == self.topics.resolve():
            raise TdtstreamError("--articles and --topics name the same file")
        if self.articles:
            check_destination(self.articles, inputs)
            if self.articles.suffix.lower() in _OTHER_FORMATS:
                raise TdtstreamError(f"--articles writes .csv, .tsv or .jsonl, not {self.articles}")
        if self.topics:
            check_destination(self.topics, inputs)
            if self.topics.suffix.lower() in (*_OTHER_FORMATS, *_DELIMITERS):
                raise TdtstreamError(f"--topics writes JSON Lines, so not {self.topics}")

    def write(self, outcomes: Iterable[Outcome], records: Iterable[AnyRecord]) -> None:
        if self.articles:
            delimiter = _DELIMITERS.get(self.articles.suffix.lower())
            data = _as_csv(outcomes, delimiter) if delimiter else _encode_lines(list(outcomes))
            write_file(self.articles, data)
        if self.topics:
            write_file(self.topics, _encode_lines(list(records)))


def _as_csv(outcomes: Iterable[Outcome], delimiter: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    writer.writerow(Outcome.__struct_fields__)
    writer.writerows(map(_cell, msgspec.to_builtins(row).values()) for row in outcomes)
    # Without the byte-order mark, Excel does not take it for UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: str | tuple[str, ...] | None) -> str:
    text = value if isinstance(value, str) else "|".join(value or ())
    return f"'{text}" if _FORMULA.match(text) else text
