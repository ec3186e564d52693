"""Where the detector put each article, as a consumer of its events would see it."""

from collections.abc import Hashable, Iterable
from typing import Self

from msgspec import Struct

from tdtstream.evaluation.corpus import Key
from tdtstream.records import events
from tdtstream.records.membership import Membership, OutcomeEvent

#: A topic's id. An article that is in no topic is a group of its own, named by its key.
Group = Hashable


class Grouping(Struct):
    on_arrival: dict[Key, Group] = {}
    #: After all reassignments, merges and removals.
    final: dict[Key, Group] = {}
    #: The last `parent_id` of each topic.
    parents: dict[Group, Group] = {}
    first_stories: set[Key] = set()
    reassigned: set[Key] = set()
    #: The article that set off each alert.
    alerts: list[Key] = []

    @classmethod
    def of(cls, history: Iterable[events.Event]) -> Self:
        grouping, membership = cls(), Membership()
        for event in history:
            membership.take(event)
            if isinstance(event, events.ArticleReassigned):
                grouping.reassigned.add((event.stream, event.article_id))
            elif isinstance(event, events.TopicTrending):
                grouping.alerts.append((event.stream, event.article_id))
            elif isinstance(event, OutcomeEvent):
                grouping._note_arrival(event, membership)
        grouping.final = {key: each.topic_id or key for key, each in membership.articles.items()}
        grouping.parents = dict(membership.parents.items())
        return grouping

    def _note_arrival(self, event: OutcomeEvent, membership: Membership) -> None:
        key = event.stream, event.article_id
        if key not in self.on_arrival:
            self.on_arrival[key] = membership.articles[key].topic_id or key
            if isinstance(event, events.TopicNew):
                self.first_stories.add(key)
