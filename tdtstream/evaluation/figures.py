"""The figures of one run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from tdtstream.errors import TdtstreamError
from tdtstream.evaluation.corpus import Answer, Key
from tdtstream.evaluation.grouping import Group, Grouping
from tdtstream.evaluation.overlaps import b_cubed, overlaps

#: NIST's normalised TDT cost: a false alarm costs a tenth of a miss, and 2% are on topic.
FALSE_ALARM_WEIGHT = 0.1 * 0.98 / 0.02


class Figures(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """docs/evaluation.md defines each. They count labelled articles without a `known_topic`."""

    articles: float
    gold_topics: float
    found_topics: float
    b3_precision: float
    b3_recall: float
    b3_f1: float
    b3_precision_on_arrival: float
    b3_recall_on_arrival: float
    b3_f1_on_arrival: float
    b3_recall_if_all_alone: float
    b3_f1_if_all_alone: float
    new_topic_f1: float
    miss: float
    false_alarm: float
    detection_cost: float
    reassigned_share: float
    #: These three need known topics.
    known_miss: float | None = None
    unseen_miss: float | None = None
    grown_share: float | None = None
    #: These two need `gold_parent`.
    parent_b3_f1: float | None = None
    parent_b3_f1_if_flat: float | None = None

    @classmethod
    def mean(cls, runs: Sequence[Self]) -> Self:
        means = {name: _mean(getattr(run, name) for run in runs) for name in cls.__struct_fields__}
        return replace(runs[0], **means)


class _Rates(NamedTuple):
    miss: float
    false_alarm: float

    @property
    def cost(self) -> float:
        return self.miss + FALSE_ALARM_WEIGHT * self.false_alarm


def scored(answers: Mapping[Key, Answer]) -> dict[Key, Answer]:
    """The answers that the detector is not told. Raises `TdtstreamError` if there are none."""
    hidden = {key: answer for key, answer in answers.items() if not answer.known}
    if not hidden:
        raise TdtstreamError("every labelled article has a known topic, so none is left to score")
    return hidden


def score(answers: Mapping[Key, Answer], grouping: Grouping) -> Figures:
    hidden = scored(answers)
    gold = [answer.topic for answer in hidden.values()]
    found = [grouping.final[key] for key in hidden]
    final = b_cubed(gold, found)
    on_arrival = b_cubed(gold, [grouping.on_arrival[key] for key in hidden])
    alone = b_cubed(gold, list(hidden))

    homes = {answer.topic: grouping.final[key] for key, answer in answers.items() if answer.known}
    rates = _rates_by_topic(gold, found, homes)
    overall = _Rates(
        _mean(each.miss for each in rates.values()) or 0.0,
        _mean(each.false_alarm for each in rates.values()) or 0.0,
    )
    return Figures(
        articles=len(hidden),
        gold_topics=len(set(gold)),
        found_topics=len(set(found)),
        b3_precision=final.precision,
        b3_recall=final.recall,
        b3_f1=final.f1,
        b3_precision_on_arrival=on_arrival.precision,
        b3_recall_on_arrival=on_arrival.recall,
        b3_f1_on_arrival=on_arrival.f1,
        b3_recall_if_all_alone=alone.recall,
        b3_f1_if_all_alone=alone.f1,
        new_topic_f1=_new_topic_f1(answers, grouping.first_stories & hidden.keys()),
        miss=overall.miss,
        false_alarm=overall.false_alarm,
        detection_cost=overall.cost,
        reassigned_share=len(grouping.reassigned & hidden.keys()) / len(hidden),
        **(_known_and_unseen(rates, found, homes) if homes else {}),
        **_parents(list(hidden.values()), found, grouping.parents),
    )


def _new_topic_f1(answers: Mapping[Key, Answer], declared: set[Key]) -> float:
    firsts: dict[str, Key] = {}
    for key, answer in answers.items():
        firsts.setdefault(answer.topic, key)
    true = {key for key in firsts.values() if not answers[key].known}
    return 2 * len(true & declared) / (len(true) + len(declared)) if true or declared else 1.0


def _rates_by_topic(
    gold: Sequence[str], found: Sequence[Group], homes: Mapping[str, Group]
) -> dict[str, _Rates]:
    """Miss and false-alarm rates of each gold topic, against the found topic that it matches.

    A known topic matches its *home*, which holds its known articles. Any other matches the
    cheapest found topic that is nobody's home.
    """
    sizes, occupied = Counter(found), set(homes.values())
    rates = {}
    for topic, parts in overlaps(gold, found).items():
        on_topic = parts.total()
        if on_topic == 1 and topic not in homes:
            continue  # Any topic that holds its one article would be a hit.
        off_topic = max(1, len(gold) - on_topic)
        groups = [homes[topic]] if topic in homes else [g for g in parts if g not in occupied]
        matches = (
            _Rates(1 - parts[group] / on_topic, (sizes[group] - parts[group]) / off_topic)
            for group in groups
        )
        rates[topic] = min(matches, key=lambda each: (each.cost, each), default=_Rates(1.0, 0.0))
    return rates


def _known_and_unseen(
    rates: Mapping[str, _Rates], found: Sequence[Group], homes: Mapping[str, Group]
) -> dict[str, float | None]:
    """Tracking and detection apart, since the paper finds that a measure does only one well."""
    occupied = set(homes.values())
    return {
        "known_miss": _mean(rates[topic].miss for topic in rates if topic in homes),
        "unseen_miss": _mean(rates[topic].miss for topic in rates if topic not in homes),
        "grown_share": _mean(n > 1 for group, n in Counter(found).items() if group not in occupied),
    }


def _parents(
    answers: Sequence[Answer], found: Sequence[Group], parents: Mapping[Group, Group]
) -> dict[str, float]:
    if not any(answer.parent for answer in answers):
        return {}
    gold = [answer.parent or answer.topic for answer in answers]
    return {
        "parent_b3_f1": b_cubed(gold, [parents.get(group, group) for group in found]).f1,
        "parent_b3_f1_if_flat": b_cubed(gold, found).f1,
    }


def _mean(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None
