"""One language's training articles, as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import xxhash
from msgspec import Struct

from tdtstream.records.analysed import Text
from tdtstream.tagging.arrays import Floats, Selection, TagSets, read_only
from tdtstream.tagging.batch import Batch, Vocabulary, all_terms

#: Told what part of a job is done, from 0 to 1.
Progress = Callable[[float], None]

_FOLDS = 5
#: Each fold is several runs of consecutive articles. Reports of one story are then held out
#: together, as they will be in use, and yet every fold has recent articles.
_RUNS = 4 * _FOLDS
#: Further folds are skipped once this many articles have been held out.
_ENOUGH_HELD_OUT = 20_000
#: An article's age is the number of newer ones, over the corpus's size or this if that is larger.
#: So in a small corpus, which needs all its articles, even the oldest keeps most of its weight.
_AGEING_SPAN = 5_000


class Example(Struct, frozen=True, gc=False):
    """An article with its true tags, of which it may have none."""

    id: str
    text: Text
    tags: tuple[str, ...]
    #: Epoch seconds. Recent articles count for more, and an undated one counts as new.
    published_at: float | None = None
    #: What an encoder reads of it, if its tags may have to be guessed.
    opening: str = ""
    #: Whether `tags` are a guess.
    guessed: bool = False


@dataclass(frozen=True)
class Corpus:
    lang: str
    #: The name of each tag, by its number.
    names: list[str]
    vocabulary: Vocabulary
    batch: Batch
    labels: TagSets
    #: From 0 for the newest article to at most 1 for the oldest.
    ages: Floats

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Corpus":
        """The order of `examples` makes no difference."""
        ordered = sorted(examples, key=training_order)
        texts = [example.text for example in ordered]
        names = sorted({tag for example in ordered for tag in example.tags})
        numbers = {name: number for number, name in enumerate(names)}
        labels = TagSets.of([sorted({numbers[tag] for tag in each.tags}) for each in ordered])
        dates = np.array([_date(example) for example in ordered])
        newer = len(dates) - np.searchsorted(dates, dates, side="right")
        ages = (newer / max(len(dates), _AGEING_SPAN)).astype(np.float32)
        vocabulary = read_only(Vocabulary.of(all_terms(texts)))
        return cls(texts[0].lang, names, vocabulary, Batch.of(texts, vocabulary), labels, ages)

    def __len__(self) -> int:
        return len(self.ages)

    def folds(self) -> list[tuple[Selection, Selection]]:
        """For cross-validation: the articles to learn from, and those held out."""
        fold = np.arange(len(self)) * min(_RUNS, len(self)) // len(self) % _FOLDS
        needed = min(_FOLDS, -(-_ENOUGH_HELD_OUT * _FOLDS // len(self)))
        last_first = range(_FOLDS - 1, _FOLDS - 1 - needed, -1)
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in last_first]

    def held_out(self) -> Selection:
        """The articles that the folds hold out, one fold after another."""
        return np.concatenate([held for _, held in self.folds()])

    @property
    def shape(self) -> tuple[int, int]:
        """How many words and how many tags it has."""
        return len(self.vocabulary.hashes), len(self.names)

    def recency(self, rate: float) -> Floats:
        """A weight for each article, with a mean of 1, that falls at `rate` with its age."""
        weights: Floats = np.exp(-rate * self.ages)
        weights /= weights.mean()
        return weights


def _date(example: Example) -> float:
    return np.inf if example.published_at is None else example.published_at


def training_order(example: Example) -> tuple[float, int, str]:
    # The hash shuffles undated articles, which often come sorted by tag, and keeps copies together.
    return _date(example), xxhash.xxh3_64_intdigest(example.text.terms), example.id
