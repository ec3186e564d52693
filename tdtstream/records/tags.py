"""When two spellings are one tag."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

#: Soft hyphens, zero-width spaces, direction marks and byte-order marks, which pasting brings.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def tidy_tag(name: str) -> str:
    """As it looks, without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())


def tag_key(name: str) -> str:
    """The same for spellings that differ only by case, width, spacing or Unicode form."""
    return tidy_tag(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()))


class TagSpellings:
    """One spelling for each tag: that of `settled` if it has one, or else the commonest."""

    def __init__(self, seen: Iterable[str] = (), settled: Iterable[str] = ()) -> None:
        counts = Counter(seen)
        tidied = Counter[str]()
        for name, count in counts.items():
            tidied[tidy_tag(name)] += count
        # The last wins. A tie goes to ordinary width and then to lower case.
        ranked = sorted(
            tidied, key=lambda name: (tidied[name], unicodedata.is_normalized("NFKC", name), name)
        )
        settled = list(settled)
        self._by_key = {tag_key(name): name for name in (*ranked, *settled)}
        self._by_name = {name: self._by_key[tag_key(name)] for name in (*counts, *settled)}

    def respell(self, names: Iterable[str]) -> tuple[str, ...]:
        """Each tag once, in order. A new one keeps the spelling that it is first given in."""
        spelt = (
            self._by_name.get(name) or self._by_key.setdefault(tag_key(name), tidy_tag(name))
            for name in names
        )
        return tuple(dict.fromkeys(filter(None, spelt)))
