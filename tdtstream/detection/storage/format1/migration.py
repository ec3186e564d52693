"""Brings format 1 into today's state, with the same ids and the same `seq`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

import msgspec
import numpy as np
from msgspec.structs import asdict, astuple
from numpy.lib.recfunctions import require_fields

from tdtstream.detection.change import Change
from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.bans import Ban
from tdtstream.detection.ledger.bursts import Burst, Scale
from tdtstream.detection.ledger.clock import PROBATION, Clock, PartitionClock
from tdtstream.detection.ledger.model import Article, Storyline, Topic
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.signals.words.changes import PACKED, Learn, Seed
from tdtstream.detection.state import CommonState, StreamState
from tdtstream.detection.storage import ledger as ledger_storage
from tdtstream.detection.storage import words as words_storage
from tdtstream.detection.storage import words1
from tdtstream.detection.storage.arrays import read_arrays
from tdtstream.detection.storage.format1 import definition as v1
from tdtstream.detection.storage.format1 import follows

#: The importance that an alert of format 1 is taken to have had, so that it is not sent again.
_ALERTED = 0.5


def read_snapshot(
    body: memoryview, common: CommonState, keep: Callable[[str], bool]
) -> list[StreamState]:
    streams = msgspec.msgpack.decode(body, type=list[v1.Stream])
    return [_read_stream(stream, common) for stream in streams if keep(stream.name)]


def apply_entry(
    body: memoryview, common: CommonState, stream: Callable[[str], StreamState]
) -> None:
    for progress in msgspec.msgpack.decode(body, type=list[v1.Progress]):
        state = stream(progress.stream)
        for old in progress.changes:
            if isinstance(old, v1.Ban):
                _ban(common, progress.stream, [old.hash])
                continue
            follows.keep_up(common, progress.stream, old)
            for change in _changes_for(state.ledger, old):
                state.apply(change)
        state.ledger.seq = state.ledger.upgraded_at = progress.seq


def _read_stream(stream: v1.Stream, common: CommonState) -> StreamState:
    old = msgspec.msgpack.decode(stream.ledger, type=v1.Ledger)
    topics = {topic.id: _topic(topic, live=topic.slot is not None) for topic in old.topics}
    articles = {}
    for each in old.members:
        topic = topics.get(each.topic_id or "")
        # A closed topic no longer knew which of its articles had been roundups.
        independent = each.ordinal is not None if topic and topic.live else each.original is None
        articles[each.id] = _article(each, topic, independent)
    for topic in topics.values():
        if not topic.live:
            held = map(articles.__getitem__, topic.articles)
            topic.sources = dict(Counter(each.source or "" for each in held if each.independent))

    partitions = {
        number: PartitionClock(*astuple(each)) for number, each in old.clock.feeds.items()
    }
    witnesses = min(old.count, PROBATION)
    state = StreamState(stream.name)
    stored = ledger_storage.StoredLedger(
        seq=old.seq,
        upgraded_at=old.seq,
        count=old.count,
        clock=Clock(old.clock.now, old.clock.quiet, partitions, old.clock.checked, witnesses),
        scale=Scale(),
        articles=list(articles.values()),
        has_forgotten=old.forgotten_until is not None,
        lenders=[
            Article(lender, None, topic_id=topic.id, lang=topic.lang, headline=topic.headline)
            for topic in topics.values()
            if (lender := topic.headline_from) and lender not in topic.articles
        ],
        topics=list(topics.values()),
        storylines=_storylines(list(topics.values())),
        corrections=[],
        idle_lone=old.idle_lone,
        idle_grown=old.idle_grown,
    )
    ledger_storage.load(state, stored)
    for storyline in stored.storylines:
        storyline.burst.alerted = max(topics[i].burst.alerted for i in storyline.topics)
        if founder := topics.get(storyline.id):
            founder.has_founded = True
    for lang, image in stream.engines.items():
        arrays = asdict(image) | {"articles": image.reports, "pinned": image.watched}
        slots = {t.id: t.slot for t in old.topics if t.lang == lang and t.slot is not None}
        ordinals = {
            each.id: each.ordinal
            for each in old.members
            if each.ordinal is not None and each.topic_id in slots
        }
        language = words_storage.StoredLanguage(image.oldest, arrays, slots, ordinals)
        words_storage.load(state, lang, language, words1.upgrade(read_arrays(arrays, v1.LAYOUTS)))
    _ban(common, stream.name, old.banned)
    for each_topic in old.topics:
        if each_topic.slot is not None:
            follows.convert(common, stream.name, each_topic)
    return state


def _ban(common: CommonState, stream: str, hashes: list[int]) -> None:
    """These had no command's id, and held in one stream."""
    if hashes:
        common.bans.add(Ban(f"\0{stream}", 0.0, stream, [(stream, each) for each in hashes]))


def _article(old: v1.Article, topic: Topic | None, independent: bool) -> Article:
    return Article(
        id=old.id,
        published_at=old.published_at,
        addresses=(old.url_hash,) if old.url_hash else (),
        topic_id=topic.id if topic else "",
        fingerprint=old.fingerprint,
        lang=topic.lang if topic else "",
        headline=old.headline,
        source=old.source,
        key_terms=old.key_terms,
        key_words=old.key_words,
        independent=independent and topic is not None,
        original=old.original,
        reprints=old.reprints,
        placed_by_hand=old.placed_by_hand,
        tagged_by_hand=old.tagged_by_hand,
    )


def _topic(old: v1.Topic, live: bool) -> Topic:
    kept = {name: value for name, value in asdict(old).items() if name in Topic.__struct_fields__}
    languages = {old.lang: old.size} if old.size else {}
    burst = Burst(alerted=_ALERTED * old.trending)
    return Topic(**kept, live=live, languages=languages, period_is_stale=True, burst=burst)


def _storylines(topics: list[Topic]) -> list[Storyline]:
    """Topics that shared a parent become a storyline with that id."""
    children = defaultdict(list)
    for topic in topics:
        children[topic.parent_id].append(topic)
    return [
        Storyline(parent_id, _name(family), topics=dict.fromkeys(topic.id for topic in family))
        for parent_id, family in children.items()
        if [topic.id for topic in family] != [parent_id]
    ]


def _name(family: list[Topic]) -> str:
    """Format 1 kept no keywords for a closed topic."""
    topic = max(family, key=lambda each: (bool(each.keywords), each.size))
    return ", ".join(topic.keywords[:3]) or topic.headline


def _changes_for(ledger: Ledger, old: v1.AnyChange) -> Iterator[Change]:
    """Each change must be applied before the next is asked for."""
    match old:
        case v1.Observe():
            yield changes.Observe(old.date, old.time, old.partition, old.article_id, True)
        case v1.Open():
            yield from _open(ledger, old)
        case v1.Admit():
            yield from _admit(ledger, old)
        case v1.Absorb():
            yield from _flag(v1.Flag(old.into, ledger.topics[old.topic_id].confirmed, False))
            yield changes.Absorb(old.topic_id, old.into, old.by_hand)
        case v1.Label() if topic := ledger.topics.get(old.topic_id):
            yield changes.Label(topic.id, old.headline, old.headline_from, old.keywords)
            yield from _adopt(ledger, topic, old.parent_id)
        case v1.Withdraw() | v1.Shut() | v1.Forget():
            yield from _shed(ledger, old)
        case v1.HoldTags():
            yield changes.HoldTags(old.article_id, by_hand=True)
        case v1.Flag():
            yield from _flag(old)
        case v1.Wait() | v1.Relocate() | v1.Tested():
            yield getattr(changes, type(old).__name__)(*astuple(old))


def _flag(old: v1.Flag) -> Iterator[Change]:
    if old.confirmed:
        yield changes.Confirm(old.topic_id)
    if old.trending:
        yield changes.Alert(old.topic_id, _ALERTED)


def _open(ledger: Ledger, old: v1.Open) -> Iterator[Change]:
    topic = _topic(old.topic, live=True)
    topic.parent_id = topic.id
    yield changes.Open(topic)
    yield from _adopt(ledger, topic, old.topic.parent_id)
    if topic.followed:
        yield Seed(topic.id, topic.lang, tuple(map(_vector, old.seeds)))


def _adopt(ledger: Ledger, topic: Topic, parent_id: str) -> Iterator[Change]:
    if parent_id == topic.parent_id:
        return
    if parent_id not in ledger.storylines:
        founder = ledger.topics.get(parent_id)
        yield changes.Name(parent_id, _name([founder or topic]), by_hand=False)
        if founder and founder.parent_id == parent_id:
            yield changes.Adopt(founder.id, parent_id, by_hand=False)
    yield changes.Adopt(topic.id, parent_id, by_hand=False)


def _admit(ledger: Ledger, old: v1.Admit) -> Iterator[Change]:
    earlier, words = ledger.articles.get(old.article.id), old.words
    independent = words is not None or (earlier is not None and earlier.independent)
    article = _article(old.article, ledger.topics.get(old.article.topic_id or ""), independent)
    yield changes.Admit(article)
    if words:
        yield Learn(article.id, _vector(words.vector), *astuple(words)[1:])


def _shed(ledger: Ledger, old: v1.Withdraw | v1.Shut | v1.Forget) -> Iterator[Change]:
    """Each of these dropped a closed topic that it left with no article."""
    if isinstance(old, v1.Shut):
        topic_id = old.topic_id
        yield changes.Shut(topic_id)
    elif isinstance(old, v1.Withdraw):
        topic_id = ledger.articles[old.article_id].topic_id
        yield changes.Withdraw(old.article_id)
    else:
        topic_id = next(iter(ledger.articles.values())).topic_id
        yield changes.Forget()
    if (topic := ledger.topics.get(topic_id)) and not topic.live and not topic.articles:
        yield changes.Drop(topic.id)


def _vector(entries: bytes) -> bytes:
    return bytes(require_fields(np.frombuffer(entries, v1.ENTRY), PACKED).tobytes())
