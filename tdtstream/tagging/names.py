"""Tags that are known only by their names: a user's list of them, or IPTC's."""

from collections.abc import Iterable
from pathlib import Path

import webencodings
from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.limits import MAX_TAG_LENGTH
from tdtstream.records.tags import tag_key, tidy_tag
from tdtstream.settings.input import find_encoding

MAX_NAMES = 1000
_MAX_FILE_BYTES = 4 * 1024 * 1024


class TagName(Struct, frozen=True):
    name: str
    #: What an article with this tag is about.
    description: str = ""
    #: Its id in a public vocabulary.
    code: str | None = None


#: The top level of IPTC's Media Topics. The names and codes are IPTC's, and the descriptions ours.
IPTC_TOPICS = tuple(
    TagName(name, description, f"medtop:{number:02}000000")
    for number, (name, description) in enumerate(
        {
            "arts, culture, entertainment and media": (
                "Films, music, books, television, theatre, museums, singers, actors and the press"
            ),
            "crime, law and justice": (
                "Police arrest a suspect; a murder, theft or fraud; a trial, lawsuit or sentence"
            ),
            "disaster, accident and emergency incident": (
                "An earthquake, fire, explosion or crash kills or injures people; rescue work"
            ),
            "economy, business and finance": (
                "Companies, profits, takeovers, banks, shares, prices, trade and interest rates"
            ),
            "education": "Schools, universities, teachers, students and exams",
            "environment": "Pollution, climate change, wildlife and the protection of nature",
            "health": "Diseases and outbreaks, hospitals, doctors, patients and medicines",
            "human interest": "Celebrities, royal weddings, birthdays, pets and odd stories",
            "labour": "Workers, jobs, wages, trade unions, strikes and pensions",
            "lifestyle and leisure": "Hobbies, games, cooking, holidays, home and garden",
            "politics and government": (
                "Elections, parties, parliaments, presidents, ministers, policy and diplomacy"
            ),
            "religion": "Churches, mosques and temples, the pope, clergy, worship and faith",
            "science and technology": (
                "Research and discoveries, space flight, computers, software and the internet"
            ),
            "society": "Immigration, poverty, discrimination, families, welfare and charity",
            "sport": "Matches, races and championships; teams, players and athletes",
            "conflict, war and peace": (
                "Armies, rebels, air strikes, terrorist attacks, riots, coups and ceasefires"
            ),
            "weather": "Forecasts and warnings of storms, hurricanes, rain, snow and heat",
        }.items(),
        1,
    )
)


def read_names(argument: str, encoding: str | None = None) -> tuple[TagName, ...]:
    """`iptc`, or a file with a name on each line and perhaps a description after a tab."""
    if argument.lower() == "iptc":
        return IPTC_TOPICS
    try:
        with Path(argument).open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise TdtstreamError(f"{argument} is over {_MAX_FILE_BYTES:,} bytes: is it the names?")
        # A byte-order mark overrides the encoding.
        text, _ = webencodings.decode(data, find_encoding(encoding or "utf-8"), errors="strict")
    except OSError as error:
        raise TdtstreamError(f"cannot read the names in {argument}: {error.strerror}") from error
    except UnicodeError as error:
        raise TdtstreamError(f"{argument} is not UTF-8, or not in input.encoding") from error
    if text.lstrip().startswith(("{", '["', "[\n", "[\r")):
        raise TdtstreamError(f"{argument} is JSON: give one name on each line")
    lines = (line.partition("\t") for line in text.splitlines())
    return check_names((TagName(_cell(name), _cell(rest)) for name, _, rest in lines), argument)


def check_names(names: Iterable[TagName], origin: str) -> tuple[TagName, ...]:
    """Tidied, without blanks, and each once."""
    checked: dict[str, TagName] = {}
    for number, given in enumerate(names, 1):
        name, description = tidy_tag(given.name), tidy_tag(given.description)
        if description and not name:
            raise TdtstreamError(f"{origin}:{number}: there is a description, but no name")
        if len(name) > MAX_TAG_LENGTH:
            raise TdtstreamError(
                f"{origin}:{number}: the name is over {MAX_TAG_LENGTH} characters: "
                "put a tab before a description"
            )
        if name:
            checked.setdefault(tag_key(name), TagName(name, description, given.code))
    if not 2 <= len(checked) <= MAX_NAMES:
        raise TdtstreamError(
            f"{origin} must have from 2 to {MAX_NAMES:,} names, and has {len(checked):,}"
        )
    return tuple(checked.values())


def _cell(text: str) -> str:
    """A spreadsheet puts quotes around a cell that has a comma."""
    text = text.strip()
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text
