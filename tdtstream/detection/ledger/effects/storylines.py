"""Storylines are named, gain and lose topics, and merge."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Storyline, Topic
from tdtstream.detection.ledger.stream import Ledger, span


def give_name(ledger: Ledger, change: changes.Name) -> None:
    storyline = ledger.storylines.setdefault(change.parent_id, Storyline(change.parent_id, ""))
    storyline.name, storyline.named_by_hand = change.name, change.by_hand
    storyline.named_size = change.size
    if founder := ledger.topics.get(storyline.id):
        founder.has_founded = True
    ledger.named_storylines.discard(storyline.id)
    if change.by_hand:
        ledger.named_storylines.add(storyline.id)


def adopt(ledger: Ledger, change: changes.Adopt) -> None:
    topic, storyline = ledger.topics[change.topic_id], ledger.storylines.get(change.parent_id)
    former_id = topic.parent_id
    former = ledger.storylines.get(former_id)
    # Whose burst it has had until now. A founder's `parent_id` names its storyline before it joins.
    left = former if former and topic.id in former.topics else topic
    if former_id != change.parent_id:
        leave(ledger, topic)
    topic.parent_id = change.parent_id
    topic.adopted_by_hand |= change.by_hand
    is_vacated = former_id not in ledger.storylines
    if is_vacated:
        supersede(ledger, former_id, topic.parent_id)
    for listener in ledger.listeners:
        listener.adopted(topic)
    if storyline and topic.id not in storyline.topics:
        storyline.topics[topic.id] = None
        if is_vacated or left is topic:
            storyline.burst.absorb(left.burst)
            storyline.importance = max(storyline.importance, left.importance)
    elif not storyline and left is not topic:
        # Leaving a storyline must not make a topic repeat its alert.
        topic.burst.alerted = left.burst.alerted


def unite(ledger: Ledger, change: changes.Unite) -> None:
    source, into = ledger.storylines[change.parent_id], ledger.storylines[change.into]
    into.past_topics += source.past_topics
    into.past_size += source.past_size
    into.past_period = span(into.past_period, source.past_period)
    for topic_id in list(source.topics):
        adopt(ledger, changes.Adopt(topic_id, into.id, by_hand=False))


def supersede(ledger: Ledger, parent_id: str, by: str | None) -> None:
    if parent_id != by:
        for listener in ledger.listeners:
            listener.superseded(parent_id, by)


def leave(ledger: Ledger, topic: Topic) -> None:
    if storyline := ledger.storylines.get(topic.parent_id):
        del storyline.topics[topic.id]
        if not storyline.topics:
            del ledger.storylines[storyline.id]
            ledger.named_storylines.discard(storyline.id)
