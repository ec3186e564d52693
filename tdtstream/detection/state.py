"""One stream's state, and the effect of each change on it.

Live processing and recovery from the journal both go through `apply`, and nothing else writes.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from tdtstream.detection import changes
from tdtstream.detection.bursts import UsualHeat
from tdtstream.detection.clock import LATENESS, Clock
from tdtstream.detection.engine import Engine
from tdtstream.detection.idle import IdleQueue
from tdtstream.detection.language import Language
from tdtstream.detection.model import Member, Topic

#: A known topic whose articles are all forgotten is no longer in the index, so it is scored for
#: every article. With more known topics than this, it is reached only by its name.
MAX_WATCHED = 1000


class StreamState:
    def __init__(self, name: str) -> None:
        self.name = name
        self.seq = 0
        #: How many articles have ever been admitted.
        self.count = 0
        self.clock = Clock()
        self.usual_heat = UsualHeat()
        self.languages: dict[str, Language] = {}
        self.topics: dict[str, Topic] = {}
        self.idle = IdleQueue()
        #: Oldest first.
        self.members: OrderedDict[str, Member] = OrderedDict()
        #: The latest date on a forgotten article, or ``None`` if none has been forgotten.
        self.forgotten_until: float | None = None
        self.banned: set[int] = set()

    def language(self, lang: str) -> Language:
        """The topics of a language. One that has none is blank, and is not kept."""
        return self.languages.get(lang) or Language(Engine())

    def topic_of(self, member: Member | None) -> Topic | None:
        return None if member is None or member.topic_id is None else self.topics[member.topic_id]

    def apply(self, change: changes.Change) -> None:
        _EFFECTS[type(change)](self, change)

    def _observe(self, change: changes.Observe) -> None:
        before, checked = self.clock.now, self.clock.checked
        borne_out = self.clock.observe(change.date, change.partition, change.article_id, self.count)
        now = self.clock.now
        if not checked and not before <= now <= before + LATENESS:
            # The clock has only now found its bearings, so idle times start here.
            for topic in self.topics.values():
                topic.active_at = now
        for date, article_id in borne_out:
            self._redate(article_id, date)

    def _redate(self, article_id: str, date: float) -> None:
        member = self.members.get(article_id)
        topic = self.topic_of(member)
        if member is not None and topic is not None and topic.slot is not None:
            self._touch(topic)
            if member.serial is not None:
                self.languages[topic.lang].engine.redate(member.serial, date)

    def _wait(self, change: changes.Wait) -> None:
        self.clock.quiet += change.seconds

    def _open(self, change: changes.Open) -> None:
        topic = self.topics[change.topic.id] = change.topic
        language = self.languages[topic.lang] = self.language(topic.lang)
        language.open(topic, change.seeds)

    def _admit(self, change: changes.Admit) -> None:
        member, report = change.member, change.report
        replaced = self.members.pop(member.id, None)
        old_topic = self.topic_of(replaced)
        if replaced is not None and replaced.published_at is not None:
            # `forgotten_until` has to cover every version of the article.
            member.published_at = max(replaced.published_at, member.published_at or 0.0)
        if replaced is not None and old_topic is not None:
            member.reprints = replaced.reprints
            self._detach(replaced)
            self._leave(replaced, old_topic)
            self.languages[old_topic.lang].withdraw(replaced)
        self.members[member.id] = member
        self.count += 1

        topic = self.topic_of(member)
        if topic is None:
            return
        self.clock.quiet = 0.0
        if report is not None:
            language = self.languages[topic.lang]
            member.serial = language.engine.add(
                topic.live_slot,
                report.vector,
                report.terms,
                report.passages,
                report.self_contained,
                report.time,
            )
            language.reports[member.serial] = member
            if old_topic is None:
                if not topic.heat:
                    topic.heat_at = report.time
                self.usual_heat.warm(topic, report.time)
        elif member.original is not None:
            original = self.members[member.original]
            original.reprints = original.reprints or []
            original.reprints.append(member.id)
        self._enter(member, topic)

    def _calibrate(self, change: changes.Calibrate) -> None:
        self.languages[change.lang].engine.calibrate(change.idle_days)

    def _withdraw(self, change: changes.Withdraw) -> None:
        member = self.members[change.article_id]
        topic = self.topics[member.topic_id or ""]
        language = self.languages[topic.lang]
        self._detach(member)
        self._leave(member, topic)
        if member.reprints:
            heir = self.members[member.reprints[0]]
            heir.original, heir.reprints = None, member.reprints[1:]
            for reprint in heir.reprints:
                self.members[reprint].original = heir.id
            if member.serial is not None:
                heir.serial, member.serial = member.serial, None
                language.reports[heir.serial] = heir
                _count_source(heir, topic, 1)
        language.withdraw(member)
        self.members[member.id] = Member(
            id=member.id, published_at=member.published_at, url_hash=member.url_hash
        )
        if topic.slot is None and not topic.articles:
            del self.topics[topic.id]

    def _relocate(self, change: changes.Relocate) -> None:
        member, into = self.members[change.article_id], self.topics[change.topic_id]
        source = self.topics[member.topic_id or ""]
        self._move(member, source, into, change.by_hand)
        source.shaped_by_hand |= change.by_hand
        if member.original is not None and self.members[member.original].topic_id != into.id:
            self._detach(member)

    def _absorb(self, change: changes.Absorb) -> None:
        source, into = self.topics[change.topic_id], self.topics[change.into]
        for article_id in list(source.articles):
            self._move(self.members[article_id], source, into, change.by_hand)
        self.languages[into.lang].resize(into, source.size)
        into.confirmed |= source.confirmed
        self._shut(changes.Shut(source.id))

    def _label(self, change: changes.Label) -> None:
        topic = self.topics[change.topic_id]
        topic.headline, topic.headline_from = change.headline, change.headline_from
        topic.keywords, topic.labelled_size = change.keywords, topic.size
        if change.parent_id != topic.parent_id:
            self.languages[topic.lang].adopt(topic, change.parent_id)

    def _flag(self, change: changes.Flag) -> None:
        topic = self.topics[change.topic_id]
        topic.confirmed, topic.trending = change.confirmed, change.trending

    def _shut(self, change: changes.Shut) -> None:
        topic = self.topics[change.topic_id]
        language = self.languages[topic.lang]
        for article_id in topic.articles:
            member = self.members[article_id]
            language.retire(member)
            member.key_terms, member.key_words = b"", b""
        language.close(topic)
        self.idle.remove(topic)
        topic.keywords, topic.sources = [], {}
        if not topic.articles:
            del self.topics[topic.id]

    def _forget(self, _: changes.Forget) -> None:
        member = next(iter(self.members.values()))
        self._detach(member)
        for reprint in member.reprints or ():
            self.members[reprint].original = None
        del self.members[member.id]
        self.forgotten_until = max(self.forgotten_until or 0.0, member.published_at or 0.0)
        topic = self.topic_of(member)
        if topic is None:
            return
        del topic.articles[member.id]
        _count_source(member, topic, -1)
        language = self.languages[topic.lang]
        language.retire(member)
        if topic.articles:
            return
        if topic.slot is None:
            del self.topics[topic.id]
        elif len(language.known) <= MAX_WATCHED:
            language.engine.watch(topic.slot)

    def _ban(self, change: changes.Ban) -> None:
        self.banned.add(change.hash)

    def _hold_tags(self, change: changes.HoldTags) -> None:
        self.members[change.article_id].tagged_by_hand = True

    def _count(self, change: changes.Count) -> None:
        self.seq = change.seq

    def _tested(self, change: changes.Tested) -> None:
        topic = self.topics[change.topic_id]
        topic.tested_size = topic.size

    def _move(self, member: Member, source: Topic, into: Topic, by_hand: bool) -> None:
        self._leave(member, source)
        if member.serial is not None:
            self.languages[into.lang].engine.move(member.serial, into.live_slot)
        member.topic_id = into.id
        member.placed_by_hand |= by_hand
        into.shaped_by_hand |= by_hand
        self._enter(member, into)

    def _enter(self, member: Member, topic: Topic) -> None:
        topic.articles[member.id] = None
        self.languages[topic.lang].resize(topic, 1)
        _count_source(member, topic, 1)
        if topic.slot is not None:
            self._touch(topic)

    def _leave(self, member: Member, topic: Topic) -> None:
        del topic.articles[member.id]
        self.languages[topic.lang].resize(topic, -1)
        _count_source(member, topic, -1)

    def _touch(self, topic: Topic) -> None:
        topic.active_at = self.clock.now
        self.idle.touch(topic)

    def _detach(self, member: Member) -> None:
        """End a reprint's tie to its original."""
        if member.original is not None:
            (self.members[member.original].reprints or []).remove(member.id)
            member.original = None


def _count_source(member: Member, topic: Topic, change: int) -> None:
    if member.serial is not None:
        source = member.source or ""
        topic.sources[source] = topic.sources.get(source, 0) + change
        if not topic.sources[source]:
            del topic.sources[source]


_EFFECTS: dict[type[changes.Change], Callable[[StreamState, Any], None]] = {
    changes.Observe: StreamState._observe,
    changes.Wait: StreamState._wait,
    changes.Open: StreamState._open,
    changes.Admit: StreamState._admit,
    changes.Calibrate: StreamState._calibrate,
    changes.Withdraw: StreamState._withdraw,
    changes.Relocate: StreamState._relocate,
    changes.Absorb: StreamState._absorb,
    changes.Label: StreamState._label,
    changes.Flag: StreamState._flag,
    changes.Shut: StreamState._shut,
    changes.Forget: StreamState._forget,
    changes.Ban: StreamState._ban,
    changes.HoldTags: StreamState._hold_tags,
    changes.Count: StreamState._count,
    changes.Tested: StreamState._tested,
}
