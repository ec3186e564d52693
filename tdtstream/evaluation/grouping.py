"""Where the detector put each article, as a consumer of its events would see it."""

from collections.abc import Hashable, Iterable
from typing import Self

from msgspec import Struct

from tdtstream.evaluation.corpus import Key
from tdtstream.records import events

#: A topic's id. An article that is in no topic is a group of its own, named by its key.
Group = Hashable


class Grouping(Struct):
    on_arrival: dict[Key, Group] = {}
    #: After all reassignments, merges and removals.
    final: dict[Key, Group] = {}
    #: The last parent of each topic.
    parents: dict[Group, Group] = {}
    first_stories: set[Key] = set()
    reassigned: set[Key] = set()

    @classmethod
    def of(cls, history: Iterable[events.Event]) -> Self:
        grouping = cls()
        merges: list[tuple[str, str]] = []
        for event in history:
            if isinstance(event, events.TopicMerged):
                merges.append((event.topic_id, event.into))
            else:
                grouping._take(event)
        # Latest first, so that the fate of each survivor is already settled.
        survivors: dict[Group, Group] = {}
        for topic, into in reversed(merges):
            survivors[topic] = survivors.get(into, into)
        grouping.final = {key: survivors.get(group, group) for key, group in grouping.final.items()}
        return grouping

    def _take(self, event: events.Event) -> None:
        if isinstance(event, events.TopicNew | events.TopicSplit | events.TopicUpdated):
            self.parents[event.topic_id] = event.parent_id
        match event:
            case events.Placement() | events.ArticleReassigned():
                key = event.stream, event.article_id
                self.final[key] = event.topic_id
            case events.ArticleRemoved():
                key = event.stream, event.article_id
                self.final[key] = key
            case events.ArticleSkipped():
                key = event.stream, event.article_id
                self.final.setdefault(key, key)
            case _:
                return
        if isinstance(event, events.ArticleReassigned):
            self.reassigned.add(key)
        elif key not in self.on_arrival:
            self.on_arrival[key] = self.final[key]
            if isinstance(event, events.TopicNew):
                self.first_stories.add(key)
