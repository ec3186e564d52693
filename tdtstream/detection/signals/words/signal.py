"""Keeps each language's engine in step with the ledger."""

from array import array
from collections.abc import Callable
from typing import Any

from tdtstream.detection.change import Change
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.ledger.stream import Ledger, Listener
from tdtstream.detection.signals.words import changes
from tdtstream.detection.signals.words.engine.engine import Engine
from tdtstream.detection.signals.words.engine.outlines import ANCHORED_SIZE
from tdtstream.detection.signals.words.engine.questions import Reading
from tdtstream.detection.signals.words.engine.words import PackedWords
from tdtstream.detection.signals.words.outlets import Outlets
from tdtstream.detection.signals.words.parents import Parents
from tdtstream.records.analysed import Text

#: A known topic whose articles are all forgotten is no longer in the index, so it is scored for
#: every article. With more known topics than this, it is reached only by its name.
MAX_PINNED = 1000


def packed(text: Text) -> PackedWords:
    return (
        text.terms,
        text.kinds,
        text.tokens,
        text.title_tokens,
        text.sentence_ends,
        text.sentence_hashes,
    )


def to_words(lines: bytes) -> list[str]:
    return lines.decode().split("\n") if lines else []


class Language:
    """An engine, and which topic and article each of its slots and ordinals stands for."""

    def __init__(
        self,
        engine: Engine,
        topics: dict[int, Topic],
        articles: dict[int, Article],
        outlets: Outlets,
        parents: Parents,
    ) -> None:
        self.outlets, self.parents = outlets, parents
        self.engine, self.topics, self.articles = engine, topics, articles
        self.slots = {topic.id: slot for slot, topic in topics.items()}
        self.ordinals = {article.id: ordinal for ordinal, article in articles.items()}
        self._free_slots = [slot for slot in range(max(topics, default=0)) if slot not in topics]

    def read(self, text: Text, max_terms: int, replaces: int = -1, time: float = 0.0) -> Reading:
        """`replaces` is the ordinal of an earlier version of the article."""
        spellings = text.spellings.encode()
        return Reading(*self.engine.read(packed(text), spellings, max_terms, replaces, time))

    def shared_words(self, text: Text, reading: Reading, topic: Topic) -> list[str]:
        """The words that do most to link an article to a topic."""
        if (slot := self.slots.get(topic.id)) is None:
            return []
        spellings = text.spellings.encode()
        return to_words(self.engine.shared_words(text.terms, spellings, reading.vector, slot))

    def claim_slot(self, topic: Topic) -> int:
        """A topic gets its slot when it first has words in this language."""
        slot = self.slots.get(topic.id)
        if slot is None:
            slot = self._free_slots.pop() if self._free_slots else len(self.topics)
            self.slots[topic.id], self.topics[slot] = slot, topic
            self.engine.open(slot, topic.permanent)
        return slot

    def free_slot(self, topic: Topic) -> None:
        slot = self.slots.pop(topic.id)
        self.engine.close(slot)
        del self.topics[slot]
        self._free_slots.append(slot)

    def enrol(self, article: Article, ordinal: int) -> None:
        self.ordinals[article.id], self.articles[ordinal] = ordinal, article

    def release(self, article: Article) -> int:
        ordinal = self.ordinals.pop(article.id)
        del self.articles[ordinal]
        return ordinal

    def breakaway(self, topic: Topic) -> list[Article]:
        """Those of a topic's articles that are another story, if any are."""
        held = filter(self.ordinals.__contains__, topic.articles)
        ordinals = array("q", list(map(self.ordinals.__getitem__, held)))
        leaving = self.engine.breakaway(self.slots[topic.id], ordinals.tobytes())
        return [self.articles[ordinal] for ordinal in leaving.tolist()]


class WordsSignal(Listener):
    """It passes over any article or topic that it does not hold, so it may start from nothing."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.languages: dict[str, Language] = {}

    def language(self, lang: str) -> Language:
        """A language that has had no article is blank, and is not kept."""
        return self.languages.get(lang) or Language(Engine(lang=lang), {}, {}, Outlets(), Parents())

    def centralities(self, topic: Topic, lang: str, sample: list[Article]) -> list[float]:
        """The cosine of each article with its topic, or 0 if it has no say in this language."""
        language = self.languages.get(lang)
        if language is None or topic.id not in language.slots:
            return [0.0] * len(sample)
        ordinals = array("q", [language.ordinals.get(article.id, -1) for article in sample])
        return language.engine.centralities(language.slots[topic.id], ordinals.tobytes())

    def figures(self, article: Article) -> float:
        """The share of figures in an article's story, or 0 if it has no say there."""
        language = self._holder(article)
        return language.engine.figures(language.ordinals[article.id]) if language else 0.0

    def central_words(self, topic: Topic, lang: str, sample: list[Article]) -> list[str]:
        """Those of some articles' key words that weigh most in a topic."""
        language = self.languages.get(lang)
        if language is None or topic.id not in language.slots:
            return []
        sample = [article for article in sample if article.key_terms]
        terms = b"".join([article.key_terms for article in sample])
        words = b"\n".join([article.key_words for article in sample])
        return to_words(language.engine.central_words(language.slots[topic.id], terms, words)[1])

    def moved(self, article: Article, into: Topic) -> None:
        if language := self._holder(article):
            language.engine.move(language.ordinals[article.id], language.claim_slot(into))

    def redated(self, article: Article, date: float) -> None:
        if language := self._holder(article):
            language.engine.redate(language.ordinals[article.id], date)

    def succeeded(self, article: Article, heir: Article) -> None:
        if (language := self._holder(article)) and heir.lang == article.lang:
            language.enrol(heir, language.release(article))

    def withdrawn(self, article: Article) -> None:
        if language := self._holder(article):
            language.engine.withdraw(language.release(article))

    def forgotten(self, article: Article, topic: Topic) -> None:
        if language := self._holder(article):
            language.engine.retire(language.release(article))
        if not topic.articles and topic.permanent and len(self._ledger.known) <= MAX_PINNED:
            for engine, slot in self._places(topic):
                engine.pin(slot)

    def adopted(self, topic: Topic) -> None:
        for language in self.languages.values():
            if (slot := language.slots.get(topic.id)) is not None:
                language.engine.assign(slot, language.parents.numbers.get(topic.parent_id, 0))

    def superseded(self, parent_id: str, by: str | None) -> None:
        for language in self.languages.values():
            if parent_id in language.parents.numbers:
                number = language.parents.release(parent_id)
                # If `by` has no outline yet, it claims the one that has just been released.
                into = language.parents.claim(by) if by else 0
                if into != number:
                    language.engine.unite(number, into)

    def parked(self, topic: Topic) -> None:
        for engine, slot in self._places(topic):
            engine.park(slot, topic.parked)

    def ended(self, topic: Topic) -> None:
        for language in self.languages.values():
            if topic.id in language.slots:
                for article_id in topic.articles:
                    if article_id in language.ordinals:
                        language.engine.retire(language.release(self._ledger.articles[article_id]))
                language.free_slot(topic)
        # With no anchors and no live topic, nothing leads to an outline any more.
        if topic.size < ANCHORED_SIZE and topic.parent_id not in self._ledger.storylines:
            self.superseded(topic.parent_id, None)

    def _learn(self, change: changes.Learn) -> None:
        article = self._ledger.articles[change.article_id]
        language = self.languages.get(article.lang) or self._add_language(article.lang)
        topic = self._ledger.topics[article.topic_id]
        ordinal = language.engine.add(
            language.claim_slot(topic),
            language.parents.claim(topic.parent_id) if change.terms else 0,
            change.vector,
            change.terms,
            change.passages,
            change.self_contained,
            change.time,
            change.scored,
            change.figures,
        )
        language.enrol(article, ordinal)
        if change.titled:
            language.outlets.learn(change.titled, ordinal)

    def _seed(self, change: changes.Seed) -> None:
        language = self.languages.get(change.lang) or self._add_language(change.lang)
        slot = language.claim_slot(self._ledger.topics[change.topic_id])
        for vector in change.vectors:
            language.engine.seed(slot, vector)
        language.engine.pin(slot)

    def _prune(self, change: changes.Prune) -> None:
        self.language(change.lang).engine.prune(change.keep)

    def _add_language(self, lang: str) -> Language:
        return self.languages.setdefault(lang, self.language(lang))

    def _holder(self, article: Article) -> Language | None:
        language = self.languages.get(article.lang)
        return language if language and article.id in language.ordinals else None

    def _places(self, topic: Topic) -> list[tuple[Engine, int]]:
        languages = self.languages.values()
        return [(each.engine, each.slots[topic.id]) for each in languages if topic.id in each.slots]


EFFECTS: dict[type[Change], Callable[[WordsSignal, Any], None]] = {
    changes.Learn: WordsSignal._learn,
    changes.Seed: WordsSignal._seed,
    changes.Prune: WordsSignal._prune,
}
