"""An article's anchors: the numbers, names and countries that survive translation.

The encoder gives reports of two different earthquakes nearly the same vector. Anchors tell them
apart.
"""

import re
import unicodedata
from array import array
from functools import lru_cache

from xxhash import xxh32_intdigest

from tdtstream.records.analysed import ANCHOR_KINDS, AnchorKind, Meaning, TermKind, Text

#: Only an article's opening is looked at, since that is what reports of one story have in common.
_TOKENS, _BYTES = 100, 500
#: Names agree in their first letters more often than in their last: Sumatra, Sumatera.
_NAME_LETTERS = 5
_DECIMAL = re.compile(r"\d+[.,]\d\d?")


def anchored(meaning: Meaning, text: Text, opening: str) -> Meaning:
    from tdtstream.encoder.countries import countries_in  # Only now, as it imports Babel.

    words, terms = text.words(), memoryview(text.terms).cast("I")
    # The limit is in bytes, since scripts with more bytes to a character also say more with each.
    countries = countries_in(opening.encode()[:_BYTES].decode(errors="ignore"), text.lang)
    anchors = {_anchor(xxh32_intdigest(code.encode()), AnchorKind.COUNTRY) for code in countries}
    for index in set(memoryview(text.tokens).cast("H")[:_TOKENS]):
        if text.kinds[index] == TermKind.NUMBER:
            is_decimal = _DECIMAL.fullmatch(words[index])
            anchors.add(
                _anchor(terms[index], AnchorKind.DECIMAL if is_decimal else AnchorKind.WHOLE)
            )
        elif text.kinds[index] == TermKind.NAME and (anchor := _name(words[index])):
            anchors.add(anchor)
    return Meaning(meaning.model, meaning.vector, array("I", sorted(anchors)).tobytes())


@lru_cache(maxsize=1 << 14)
def _name(word: str) -> int | None:
    """Only a name in Latin letters is likely to be spelt alike in another language."""
    letters = unicodedata.normalize("NFKD", word.casefold()).encode("ascii", "ignore")
    if len(letters) < max(len(word) - 1, 2):
        return None
    return _anchor(xxh32_intdigest(letters[:_NAME_LETTERS]), AnchorKind.NAME)


def _anchor(value: int, kind: AnchorKind) -> int:
    return value - value % ANCHOR_KINDS + kind
