"""Learning a model from the names of tags: an encoder guesses, and the tagger learns from it."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from tdtstream.encoder import load_encoder
from tdtstream.errors import SettingsError, TdtstreamError
from tdtstream.records.tags import tag_key
from tdtstream.settings import Settings
from tdtstream.settings.encoder import RECOMMENDED_MODEL
from tdtstream.tagging.arrays import Floats
from tdtstream.tagging.corpus import Example, training_order
from tdtstream.tagging.guessing import guess_tags
from tdtstream.tagging.names import TagName
from tdtstream.tagging.training import MIN_ARTICLES, articles_needed

if TYPE_CHECKING:
    from tdtstream.encoder.encoder import Encoder

log = logging.getLogger(__name__)

#: Only a language's latest articles are encoded. More would cost minutes, and teach little.
MAX_GUESSED = 20_000
#: The encoder was trained on sentences, so a tag's name is also put into some.
_PHRASINGS = ("{}", "News about {}", "This news article is about {}.")
_BATCH = 128


class Guesser:
    """Loads the encoder at once, so that a missing one is reported before any article is read."""

    def __init__(self, names: Sequence[TagName], settings: Settings) -> None:
        if not settings.encoder.model:
            raise SettingsError(
                "tags are guessed from their names by a sentence encoder: "
                f"set encoder.model (TDTSTREAM_ENCODER__MODEL) to {RECOMMENDED_MODEL}"
            )
        self._encoder = load_encoder(settings.encoder)
        self._names = [each.name for each in names]
        self._vectors = np.array([_vector_of(each, self._encoder) for each in names])
        self._by_key = {
            tag_key(spelling): each.name
            for each in names
            for spelling in filter(None, (each.code, each.name))
        }

    def complete(
        self, examples: Sequence[Example], progress: Callable[[str, float], None]
    ) -> list[Example]:
        """The examples that have some of the named tags, and the surest guesses for the others."""
        self._warn_of_unnamed_tags(examples)
        by_language = defaultdict(list)
        for example in sorted(examples, key=training_order):
            if example.text.terms:
                named = filter(None, (self._by_key.get(tag_key(tag)) for tag in example.tags))
                by_language[example.text.lang].append(replace(example, tags=tuple(named)))
        sizes = [len(group) for group in by_language.values()]
        if max(sizes, default=0) < 2 * MIN_ARTICLES:
            raise TdtstreamError(
                f"guessing tags needs at least {2 * MIN_ARTICLES} articles with words "
                f"in one language, and found {max(sizes, default=0)}"
            )
        completed, needed = [], articles_needed(sum(sizes))
        for lang, group in sorted(by_language.items()):
            completed += [each for each in group if each.tags]
            if len(group) < needed:
                log.warning(
                    "no tagger for %s: it has %d of %d articles needed", lang, len(group), needed
                )
            elif not all(each.tags for each in group):
                completed += self._guess(group, progress)
        found = {tag for example in completed for tag in example.tags}
        if missing := [name for name in self._names if name not in found]:
            log.warning(
                "no article seems to be about these, so none will get them: %s", _listed(missing)
            )
        return completed

    def _guess(self, group: list[Example], progress: Callable[[str, float], None]) -> list[Example]:
        known = [each for each in group if each.tags][-MAX_GUESSED // 4 :]
        unknown = [each for each in group if not each.tags][-MAX_GUESSED:]
        examples, parts = unknown + known, []
        for start in range(0, len(examples), _BATCH):
            progress(group[0].text.lang, start / len(examples))
            batch = examples[start : start + _BATCH]
            parts.append(self._encoder.vectors([each.opening for each in batch]))
        truth = np.array([[name in each.tags for name in self._names] for each in examples])
        texts = [each.text for each in examples]
        guessed, sure = guess_tags(texts, np.concatenate(parts), self._vectors, truth)
        return [
            replace(each, tags=tuple(self._names[tag] for tag in np.flatnonzero(row)), guessed=True)
            for each, row, is_sure in zip(unknown, guessed, sure, strict=False)
            if is_sure
        ]

    def _warn_of_unnamed_tags(self, examples: Sequence[Example]) -> None:
        counts = Counter(tag for example in examples for tag in example.tags)
        if unnamed := [tag for tag, _ in counts.most_common() if tag_key(tag) not in self._by_key]:
            log.warning(
                "these tags are not among the names, and are left out: %s", _listed(unnamed)
            )


def _vector_of(tag: TagName, encoder: "Encoder") -> Floats:
    texts = [phrasing.format(tag.name) for phrasing in _PHRASINGS]
    if tag.description:
        # A name may be a mere code, so its description counts for more.
        texts = [tag.name, tag.description, *(p.format(tag.description) for p in _PHRASINGS[1:])]
        texts.append(f"{tag.name}: {tag.description}")
    total = encoder.vectors(texts).sum(axis=0)
    vector: Floats = total / np.linalg.norm(total)
    return vector


def _listed(names: Sequence[str]) -> str:
    shown = "; ".join(map(repr, names[:10]))
    return f"{shown} and {len(names) - 10:,} more" if len(names) > 10 else shown
