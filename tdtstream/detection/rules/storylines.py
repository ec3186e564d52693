"""Gathers related topics into storylines, and names those."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Storyline, Topic
from tdtstream.detection.rules.choice import Choice
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.words.signal import Language
from tdtstream.records import events


def seek_relatives(turn: Turn, topic: Topic, language: Language, choice: Choice) -> None:
    """Call it for a topic that has just opened or grown, with the choice for its latest article."""
    if choice.decided_by == "score" and not topic.adopted_by_hand:
        own = language.slots.get(topic.id, -1)
        slot = language.engine.closest_relative(choice.ranking.candidates, own)
        if slot >= 0 and language.topics[slot].parent_id != topic.parent_id:
            join(turn, topic, storyline_of(turn, language.topics[slot]))


def storyline_of(turn: Turn, topic: Topic) -> Storyline:
    """A topic that is in no storyline founds one, under the `parent_id` that it already has."""
    if topic.parent_id not in turn.ledger.storylines:
        turn.commit(changes.Name(topic.parent_id, name_for([topic]), by_hand=False))
        turn.commit(changes.Adopt(topic.id, topic.parent_id, by_hand=False))
    return turn.ledger.storylines[topic.parent_id]


def join(turn: Turn, topic: Topic, storyline: Storyline, by_hand: bool = False) -> None:
    _adopt(turn, topic, storyline.id, by_hand)
    turn.updated_storylines[storyline.id] = storyline


def leave(turn: Turn, topic: Topic) -> None:
    """Take a topic out, for a person. If a storyline has the topic's id, it gets a new parent."""
    is_taken = topic.id in turn.ledger.storylines
    _adopt(turn, topic, turn.new_id("parent") if is_taken else topic.id, by_hand=True)


def merge(turn: Turn, storyline: Storyline, into: Storyline) -> None:
    turn.emit(events.StorylineMerged, {"parent_id": storyline.id, "into": into.id})
    turn.stamp(storyline)
    for topic_id in storyline.topics:
        turn.ledger.topics[topic_id].seq = turn.told[topic_id] = turn.ledger.seq
    turn.commit(changes.Unite(storyline.id, into.id))
    turn.updated_storylines.pop(storyline.id, None)
    turn.updated_storylines[into.id] = into


def before_merging(turn: Turn, topic: Topic, into: Topic) -> None:
    """The survivor of two topics takes the other's place in its storyline, if it has none."""
    storyline, other = map(turn.ledger.storylines.get, (topic.parent_id, into.parent_id))
    if storyline is None:
        return
    if other is None and not into.adopted_by_hand:
        join(turn, into, storyline)
    elif other is not None and other is not storyline and len(storyline.topics) == 1:
        merge(turn, storyline, other)
    else:
        turn.updated_storylines[storyline.id] = storyline


def rename(turn: Turn, storyline: Storyline, name: str | None) -> None:
    """Give it a person's name for it, or else choose one."""
    chosen = name or name_for([turn.ledger.topics[topic_id] for topic_id in storyline.topics])
    if (chosen, bool(name)) != (storyline.name, storyline.named_by_hand):
        turn.commit(changes.Name(storyline.id, chosen, by_hand=bool(name)))
        turn.updated_storylines[storyline.id] = storyline


def name_for(topics: list[Topic]) -> str:
    return ", ".join(max(topics, key=lambda topic: topic.size).keywords[:3])


def _adopt(turn: Turn, topic: Topic, parent_id: str, by_hand: bool) -> None:
    if former := turn.ledger.storylines.get(topic.parent_id):
        turn.updated_storylines[former.id] = former
    turn.commit(changes.Adopt(topic.id, parent_id, by_hand))
    # A topic that is only now opening gives its parent in its first event.
    if topic.seq or topic.size:
        turn.updated_topics[topic.id] = topic
