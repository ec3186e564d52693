"""Which topic each article is in and which storyline each topic is in, going by the events."""

from collections import defaultdict

from tdtstream.records import events

#: An article's stream and id.
Key = tuple[str, str]
#: Each record causes one of these before any other event about its article.
OutcomeEvent = events.Placement | events.ArticleSkipped | events.ArticleRemoved


class Member:
    """One article, through all its versions."""

    __slots__ = ("earlier", "removed", "topic_id")

    def __init__(self, earlier: "Member | None") -> None:
        self.topic_id: str | None = None
        self.removed = False
        #: An article that had this id until the detector forgot it. It stays in its own topic.
        self.earlier = earlier


class Membership:
    """A fold of events. It forgets nothing, so it outlasts the detector's own memory."""

    def __init__(self) -> None:
        #: The latest article with each id.
        self.articles: dict[Key, Member] = {}
        #: Each topic's `parent_id`.
        self.parents: dict[str, str] = {}
        self._members: dict[str, set[Member]] = defaultdict(set)
        self._children: dict[str, set[str]] = defaultdict(set)

    def take(self, event: events.Event) -> None:
        match event:
            case events.TopicTracked():
                self.place(self._arrive((event.stream, event.article_id)), event.topic_id)
            case events.TopicNew():
                self.place(self._arrive((event.stream, event.article_id)), event.topic_id)
                self.adopt(event.topic_id, event.parent_id)
            case events.TopicUpdated() | events.TopicSplit() | events.TopicReopened():
                self.adopt(event.topic_id, event.parent_id)
            case events.TopicFollowed():
                self.adopt(event.topic_id, event.topic_id)
            case events.ArticleUpdated() | events.ArticleReassigned():
                self.place(self._find((event.stream, event.article_id)), event.topic_id)
            case events.ArticleSkipped():
                self._find((event.stream, event.article_id))
            case events.ArticleRemoved():
                self._remove(self._find((event.stream, event.article_id)))
            case events.TopicMerged():
                self._merge_topic(event.topic_id, event.into)
            case events.StorylineMerged():
                self._merge_storyline(event.parent_id, event.into)

    def size(self, topic_id: str) -> int:
        return len(self._members.get(topic_id, ()))

    def place(self, member: Member, topic_id: str | None) -> None:
        if member.topic_id:
            self._members[member.topic_id].remove(member)
        if topic_id:
            self._members[topic_id].add(member)
        member.topic_id = topic_id

    def adopt(self, topic_id: str, parent_id: str) -> None:
        if former := self.parents.get(topic_id):
            self._children[former].remove(topic_id)
        self._children[parent_id].add(topic_id)
        self.parents[topic_id] = parent_id

    def _merge_topic(self, topic_id: str, into: str) -> None:
        for member in list(self._members[topic_id]):
            self.place(member, into)

    def _merge_storyline(self, parent_id: str, into: str) -> None:
        for topic_id in list(self._children[parent_id]):
            self.adopt(topic_id, into)

    def _find(self, key: Key) -> Member:
        return self.articles.get(key) or self.articles.setdefault(key, Member(None))

    def _arrive(self, key: Key) -> Member:
        member = self._find(key)
        if member.topic_id or member.removed:
            member = self.articles[key] = Member(None if member.removed else member)
        return member

    def _remove(self, member: Member | None) -> None:
        """Remove every article that has had this id, since the event does not say which."""
        while member:
            self.place(member, None)
            member.removed = True
            member = member.earlier
