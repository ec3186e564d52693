"""How well the storylines and alerts of one run match a few labelled big stories."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean

from msgspec import Struct

from tdtstream.evaluation.corpus import BigStory, Key
from tdtstream.evaluation.grouping import Group, Grouping

#: An alert is in time if one of this many first articles of its story set it off.
IN_TIME = 8


class StorylineFigures(Struct, frozen=True):
    """docs/evaluation.md defines each."""

    gold_storylines: int
    storyline_f1: float
    storyline_f1_if_flat: float
    largest_storyline: int
    alerted: float
    alerts_per_1000: float


def score_storylines(stories: Iterable[BigStory], grouping: Grouping) -> StorylineFigures:
    stories, topics = list(stories), grouping.final
    parents = {key: grouping.parents.get(topic, topic) for key, topic in topics.items()}
    order = {key: place for place, key in enumerate(grouping.on_arrival)}
    return StorylineFigures(
        gold_storylines=len(stories),
        storyline_f1=_mean_of_best_f1(stories, parents),
        storyline_f1_if_flat=_mean_of_best_f1(stories, topics),
        largest_storyline=max(Counter(parents.values()).values()),
        alerted=fmean(_is_alerted(story, grouping.alerts, order) for story in stories),
        alerts_per_1000=1000 * len(grouping.alerts) / len(order),
    )


def _mean_of_best_f1(stories: list[BigStory], groups: Mapping[Key, Group]) -> float:
    sizes = Counter(groups.values())

    def best_f1(story: BigStory) -> float:
        unsure = Counter(groups[key] for key in story.unsure)
        hits = Counter(groups[key] for key in story.sure)
        return max(2 * hits[g] / (len(story.sure) + sizes[g] - unsure[g]) for g in hits)

    return fmean(map(best_f1, stories))


def _is_alerted(story: BigStory, alerts: list[Key], order: Mapping[Key, int]) -> bool:
    deadline = sorted(order[key] for key in story.sure)[:IN_TIME][-1]
    return any(order[key] <= deadline for key in (story.sure | story.unsure).intersection(alerts))
