"""Learns which parts of titles are outlets' names, which would link unrelated articles.

An outlet shows in two ways. Its name comes back with other headlines. Or, where there are too many
outlets for that, nearly every title has a part in the same place.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from tdtstream.detection.signals.words.changes import Titled
from tdtstream.records.analysed import Affix, Analysed, Text

#: The most names, and shapes, that are remembered. Those not seen for longest make way.
MAX_NAMES, MAX_SHAPES = 5000, 64
#: A title counts this much less with each article after it.
FADING = 0.99
#: A shape is a habit if this share of titles have it. Titles that vary in shape need the second.
HABIT, MIXED_HABIT = 0.6, 0.75
#: A word that has ended this many parts of titles marks an outlet.
COMMON_ENDING = 5
#: Names of outlets follow these, and subjects seldom do.
_WEAK_SEPARATORS = frozenset(":(/")
_ANY_SHAPE = ""


class Name(Struct, array_like=True, gc=False):
    """It holds only hashes, so that nothing is left of a title that is taken down."""

    #: How many different headlines it has come with.
    titles: int
    latest_headline: int
    #: The source of them all, or 0 if they had none or several.
    source: int


class Outlets(Struct, array_like=True):
    #: By their keys, and also by their last terms.
    names: dict[int, Name] = {}
    #: For each shape, a fading count of the titles that had it, and the ordinal of the latest.
    shapes: dict[str, tuple[float, int]] = {}

    def trim(
        self, record: Analysed, ordinal: int, uses: Callable[[bytes, bytes], float]
    ) -> tuple[Text, Titled]:
        """The text without outlets' names, and what there is to learn from its title.

        `uses` says how many vectors have had the rarest of some tokens.
        """
        text, source = record.text, record.source
        minor = [affix for affix in text.affixes if affix.is_minor]
        titled = Titled(
            [key for affix in minor for key in (affix.key, _last_term(affix, text))],
            [_shape(affix) for affix in minor],
            xxh3_64_intdigest(record.title.encode()),
            xxh3_64_intdigest(source.encode()) if source else 0,
        )
        habits = [self._is_habit(affix, ordinal) for affix in text.affixes]
        found = [
            affix
            for affix, is_habit in zip(text.affixes, habits, strict=True)
            if is_habit or self._recurs(affix, text, titled, uses)
        ]
        if self._share(_ANY_SHAPE, ordinal, 0) >= MIXED_HABIT and not any(habits):
            best = max(text.affixes, key=lambda affix: self._likelihood(affix, text, ordinal))
            if self._share(_ANY_SHAPE, ordinal, _doubt(best)) >= MIXED_HABIT:
                # Of two parts, one is the headline.
                found = [best, *(each for each in found if each.is_minor and best.is_minor)]
        return _without(text, found), titled

    def learn(self, titled: Titled, ordinal: int) -> None:
        if not titled.keys:
            return
        for shape in (_ANY_SHAPE, *titled.shapes):
            count = self._count(shape, ordinal) + 1
            self.shapes.pop(shape, None)
            self.shapes[shape] = count, ordinal
        for key in titled.keys:
            name = self.names[key] = self.names.pop(key, Name(0, 0, titled.source))
            name.titles += name.latest_headline != titled.headline
            name.latest_headline = titled.headline
            name.source *= name.source == titled.source
        while len(self.names) > MAX_NAMES:
            del self.names[next(iter(self.names))]
        while len(self.shapes) > MAX_SHAPES:
            del self.shapes[next(iter(self.shapes))]

    def copy(self) -> "Outlets":
        return Outlets({key: replace(name) for key, name in self.names.items()}, self.shapes.copy())

    def _is_habit(self, affix: Affix, ordinal: int) -> bool:
        return self._share(_shape(affix), ordinal, _doubt(affix)) >= HABIT

    def _recurs(
        self, affix: Affix, text: Text, titled: Titled, uses: Callable[[bytes, bytes], float]
    ) -> bool:
        name = self.names.get(affix.key)
        if name is None or (name.titles == 1 and name.latest_headline == titled.headline):
            return False
        if _is_signature(affix) or (name.titles > 1 and name.source == titled.source != 0):
            return True
        # "Crimea: ..." recurs too, but a subject also turns up inside headlines and bodies.
        start = text.title_tokens - affix.tokens if affix.depth else 0
        tokens = text.tokens[2 * start : 2 * (start + affix.tokens)]
        return uses(text.terms, tokens) <= name.titles

    def _likelihood(self, affix: Affix, text: Text, ordinal: int) -> tuple[float, ...]:
        """Even new outlets mostly end in a word that has ended many, such as "Herald"."""
        ending = self.names.get(_last_term(affix, text))
        is_common = ending and ending.titles >= COMMON_ENDING and affix.depth < 2
        endings = ending.titles if ending and is_common else 0
        form = affix.is_minor, _is_signature(affix), affix.is_name_like
        return endings, *form, self._count(_shape(affix), ordinal)

    def _share(self, shape: str, ordinal: int, doubt: int) -> float:
        """Of the latest titles, counting the one that is being read."""
        titles = (1 - FADING ** (ordinal + 1)) / (1 - FADING)
        return (self._count(shape, ordinal) + 1) / (titles + doubt * FADING**ordinal)

    def _count(self, shape: str, ordinal: int) -> float:
        count, latest = self.shapes.get(shape, (0.0, ordinal))
        return count * FADING ** (ordinal - latest)


def _shape(affix: Affix) -> str:
    return f"{affix.depth}{affix.separator}"


def _doubt(affix: Affix) -> int:
    """How many titles without such a part a stream is taken to have had before its first."""
    if not (affix.is_minor and affix.is_name_like):
        return 2
    return 0 if _is_signature(affix) else 1 if affix.tokens > 1 else 2


def _is_signature(affix: Affix) -> bool:
    """Whether it has the commonest form of an outlet's name, as in "... - The Daily Post"."""
    return affix.depth == 1 and affix.is_name_like and affix.separator not in _WEAK_SEPARATORS


def _last_term(affix: Affix, text: Text) -> int:
    place = text.title_tokens - 1 if affix.depth else max(affix.tokens - 1, 0)
    return memoryview(text.terms).cast("I")[memoryview(text.tokens).cast("H")[place]]


def _without(text: Text, affixes: list[Affix]) -> Text:
    start = max((affix.tokens for affix in affixes if not affix.depth), default=0)
    end = text.title_tokens - max((affix.tokens for affix in affixes if affix.depth), default=0)
    dropped = text.title_tokens - (end - start)
    if not dropped or start >= end:
        return text
    ends = text.sentence_ends
    return replace(
        text,
        tokens=text.tokens[2 * start : 2 * end] + text.tokens[2 * text.title_tokens :],
        title_tokens=end - start,
        sentence_ends=ends and (np.frombuffer(ends, np.uint16) - dropped).tobytes(),
    )
