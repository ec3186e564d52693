"""One stream's state, and the effect of each change on it.

Live processing and recovery from the journal both go through `apply`. Nothing else writes,
except that each event advances `seq`.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from msgspec.structs import astuple

from tdtstream.detection.engine import Engine
from tdtstream.detection.state import changes
from tdtstream.detection.state.bursts import UsualHeat
from tdtstream.detection.state.clock import LATENESS, Clock
from tdtstream.detection.state.idle import IdleQueue
from tdtstream.detection.state.language import Language
from tdtstream.detection.state.model import Member, Topic

#: A known topic whose articles are all forgotten is no longer in the index, so it is scored for
#: every article. With more known topics than this, it is reached only by its name.
MAX_WATCHED = 1000


class StreamState:
    def __init__(self, name: str) -> None:
        self.name = name
        #: How many events have been sent.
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
        clock = self.clock
        before, checked = clock.now, clock.checked
        feed = clock.observe(change.date, change.time, change.partition, self.count)
        if not checked and not before <= clock.now <= before + LATENESS:
            # The clock has only now found its bearings, so idle times start here.
            self.idle.restart(clock.now)
        if feed.doubted or change.time < change.date:
            for date, article_id in feed.review_doubts(change.date, change.time, change.article_id):
                self._redate(article_id, date)

    def _redate(self, article_id: str, date: float) -> None:
        member = self.members.get(article_id)
        topic = self.topic_of(member)
        if member is not None and topic is not None and topic.slot is not None:
            self.idle.touch(topic, self.clock.now)
            if member.serial is not None:
                self.languages[topic.lang].engine.redate(member.serial, date)

    def _wait(self, change: changes.Wait) -> None:
        self.clock.quiet += change.seconds

    def _open(self, change: changes.Open) -> None:
        topic = self.topics[change.topic.id] = change.topic
        if topic.lang not in self.languages:
            self.languages[topic.lang] = Language(Engine())
        self.languages[topic.lang].open(topic, change.seeds)

    def _admit(self, change: changes.Admit) -> None:
        member, report = change.member, change.report
        is_edit = member.id in self.members and self._displace(member)
        self.members[member.id] = member
        self.count += 1
        if member.topic_id is None:
            return

        topic = self.topics[member.topic_id]
        self.clock.quiet = 0.0
        if report is not None:
            language = self.languages[topic.lang]
            member.serial = language.engine.add(topic.live_slot, *astuple(report))
            language.reports[member.serial] = member
            if not is_edit:
                self.usual_heat.warm(topic, report.time)
        elif member.original is not None:
            original = self.members[member.original]
            original.reprints = original.reprints or []
            original.reprints.append(member.id)
        self._enter(member, topic)

    def _displace(self, member: Member) -> bool:
        """Drop the earlier version of an article, and say whether that was in a topic."""
        replaced = self.members.pop(member.id)
        if replaced.published_at is not None:
            # `forgotten_until` has to cover every version of the article.
            member.published_at = max(replaced.published_at, member.published_at or 0.0)
        topic = self.topic_of(replaced)
        if topic is not None:
            member.reprints = replaced.reprints
            self._detach(replaced)
            _leave(replaced, topic)
            self.languages[topic.lang].withdraw(replaced)
        return topic is not None

    def _withdraw(self, change: changes.Withdraw) -> None:
        member = self.members[change.article_id]
        topic = self.topics[member.topic_id or ""]
        language = self.languages[topic.lang]
        self._detach(member)
        _leave(member, topic)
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
        into.size += source.size  # those that have been forgotten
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

    def _tested(self, change: changes.Tested) -> None:
        topic = self.topics[change.topic_id]
        topic.tested_size = topic.size

    def _move(self, member: Member, source: Topic, into: Topic, by_hand: bool) -> None:
        _leave(member, source)
        if member.serial is not None:
            self.languages[into.lang].engine.move(member.serial, into.live_slot)
        member.topic_id = into.id
        member.placed_by_hand |= by_hand
        into.shaped_by_hand |= by_hand
        self._enter(member, into)

    def _enter(self, member: Member, topic: Topic) -> None:
        topic.articles[member.id] = None
        topic.size += 1
        _count_source(member, topic, 1)
        if topic.slot is not None:
            self.idle.touch(topic, self.clock.now)

    def _detach(self, member: Member) -> None:
        """End a reprint's tie to its original."""
        if member.original is not None:
            (self.members[member.original].reprints or []).remove(member.id)
            member.original = None


def _leave(member: Member, topic: Topic) -> None:
    del topic.articles[member.id]
    topic.size -= 1
    _count_source(member, topic, -1)


def _count_source(member: Member, topic: Topic, change: int) -> None:
    if member.serial is not None:
        source = member.source or ""
        if count := topic.sources.get(source, 0) + change:
            topic.sources[source] = count
        else:
            del topic.sources[source]


_EFFECTS: dict[type[changes.Change], Callable[[StreamState, Any], None]] = {
    changes.Observe: StreamState._observe,
    changes.Wait: StreamState._wait,
    changes.Open: StreamState._open,
    changes.Admit: StreamState._admit,
    changes.Withdraw: StreamState._withdraw,
    changes.Relocate: StreamState._relocate,
    changes.Absorb: StreamState._absorb,
    changes.Label: StreamState._label,
    changes.Flag: StreamState._flag,
    changes.Shut: StreamState._shut,
    changes.Forget: StreamState._forget,
    changes.Ban: StreamState._ban,
    changes.HoldTags: StreamState._hold_tags,
    changes.Tested: StreamState._tested,
}
