"""Which language a tag such as `en-US`, `jpn` or `French` stands for."""

import re
from functools import cache, lru_cache

from tdtstream.text.languages import RULES

#: ISO 639's code for "some other language". It keeps the set of languages small.
UNCODED = "mis"

_OPENING = re.compile(r"[^-_,;( ]*")
_SUBTAG = re.compile(r"[a-z]{2,3}")
_LONGEST_NAME = 20
#: Variants that count as one language here, and country codes often sent in place of a language.
_ALIASES = {"nb": "no", "nn": "no", "fil": "tl", "yue": "zh", "jp": "ja", "cn": "zh"}
_NOT_A_LANGUAGE = {"und", "mul", "zxx", "unk", "nil", "nan"}


def language_of_tag(tag: str) -> str | None:
    """The two-letter code that `tag` stands for, `UNCODED`, or None if it names no language."""
    return _language_of_opening(tag.lstrip()[:_LONGEST_NAME])


@lru_cache(maxsize=1024)
def _language_of_opening(opening: str) -> str | None:
    subtag: str = _OPENING.findall(opening.lower())[0]
    # Only short subtags reach langcodes, whose own cache has no bound.
    if not _SUBTAG.fullmatch(subtag):
        subtag = _codes_by_name().get(subtag, "und")
    if subtag in _ALIASES:
        return _ALIASES[subtag]
    if subtag in RULES:
        return subtag
    import langcodes  # Slow to import, and most feeds use only the codes above.

    if subtag in _NOT_A_LANGUAGE or not langcodes.tag_is_valid(subtag):
        return None
    code = langcodes.Language.get(subtag).prefer_macrolanguage().language or UNCODED
    code = _ALIASES.get(code, code)
    return code if len(code) == 2 else UNCODED


@cache
def _codes_by_name() -> dict[str, str]:
    """The English names of the languages that have two-letter codes."""
    from langcodes.registry_parser import parse_registry

    return {
        name.lower().partition(" (")[0].removeprefix("modern "): entry["Subtag"]
        for entry in parse_registry()  # type: ignore[no-untyped-call]
        if entry.get("Type") == "language" and len(entry["Subtag"]) == 2
        for name in entry["Description"]
    }
