"""Gathers related topics into storylines."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Article, Storyline, Topic
from tdtstream.detection.rules.measures.kinship import ROUTINE_FIGURES, closest_kin
from tdtstream.detection.rules.naming import name_for
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.words.signal import Language
from tdtstream.records import events

#: A name is chosen again whenever its storyline has grown by this factor.
GROWTH = 2.5


def seek_storyline(turn: Turn, topic: Topic, language: Language, candidates: bytes) -> None:
    """Call it for a topic that has just opened or grown, with the ranking of its latest article."""
    number = language.engine.lend(closest_kin)(candidates, turn.policy.kinship)
    if number and not topic.adopted_by_hand:
        _unite(turn, topic, language.parents.ids[number])
    if storyline := turn.ledger.storylines.get(topic.parent_id):
        _rename_if_grown(turn, storyline)


def relate(turn: Turn, part: Topic, source: Topic, first: Article) -> None:
    """Two stories that are being split apart are of one storyline, unless they are routine."""
    if turn.words.figures(first) <= ROUTINE_FIGURES:
        join(turn, part, storyline_of(turn, source))


def _unite(turn: Turn, topic: Topic, parent_id: str) -> None:
    """Bring a topic and another parent together, unless that would undo what a person did."""
    own, other = map(turn.ledger.storylines.get, (topic.parent_id, parent_id))
    if other is None:
        kin = turn.ledger.topics.get(parent_id)
        if kin and not (kin.adopted_by_hand or kin.permanent):
            join(turn, kin if own else topic, own or storyline_of(turn, kin))
    elif own is None:
        join(turn, topic, other)
    elif not (own.named_by_hand and other.named_by_hand):
        merge(turn, *sorted((own, other), key=lambda each: (each.named_by_hand, len(each.topics))))


def storyline_of(turn: Turn, topic: Topic) -> Storyline:
    """A topic that is in no storyline founds one, under the `parent_id` that it already has."""
    if topic.parent_id not in turn.ledger.storylines:
        turn.commit(changes.Name(topic.parent_id, "", by_hand=False))
        turn.commit(changes.Adopt(topic.id, topic.parent_id, by_hand=False))
    return turn.ledger.storylines[topic.parent_id]


def join(turn: Turn, topic: Topic, storyline: Storyline, by_hand: bool = False) -> None:
    _adopt(turn, topic, storyline.id, by_hand)
    turn.updated_storylines[storyline.id] = storyline
    _rename_if_grown(turn, storyline)


def leave(turn: Turn, topic: Topic) -> None:
    """Take a topic out, for a person."""
    _adopt(turn, topic, lone_parent(turn, topic), by_hand=True)


def lone_parent(turn: Turn, topic: Topic) -> str:
    """A `parent_id` for a topic in no storyline. Consumers would follow a founder's id into one."""
    return turn.new_id("parent") if topic.has_founded else topic.id


def after_loss(turn: Turn, parent_id: str) -> None:
    """Choose a storyline's name again, since it may have come from articles that have left."""
    storyline = turn.ledger.storylines.get(parent_id)
    if storyline and not storyline.named_by_hand:
        rename(turn, storyline, None)


def after_headline_lapses(turn: Turn, parent_id: str, headline: str) -> None:
    """A name may be a headline only while a topic shows it, or a removal could not find it."""
    storyline = turn.ledger.storylines.get(parent_id)
    if storyline and storyline.name == headline:
        after_loss(turn, parent_id)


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
        merge(turn, *sorted((storyline, other), key=lambda each: each.named_by_hand))
    else:
        turn.updated_storylines[storyline.id] = storyline


def rename(turn: Turn, storyline: Storyline, name: str | None) -> None:
    """Give it a person's name for it, or else choose one."""
    ledger = turn.ledger
    chosen = name or name_for(ledger, [ledger.topics[topic_id] for topic_id in storyline.topics])
    if (chosen, bool(name)) != (storyline.name, storyline.named_by_hand):
        turn.updated_storylines[storyline.id] = storyline
    turn.commit(changes.Name(storyline.id, chosen, bool(name), ledger.size_of(storyline)))


def _rename_if_grown(turn: Turn, storyline: Storyline) -> None:
    is_grown = turn.ledger.size_of(storyline) >= GROWTH * storyline.named_size
    if is_grown and not storyline.named_by_hand:
        rename(turn, storyline, None)


def _adopt(turn: Turn, topic: Topic, parent_id: str, by_hand: bool) -> None:
    if former := turn.ledger.storylines.get(topic.parent_id):
        turn.updated_storylines[former.id] = former
    turn.commit(changes.Adopt(topic.id, parent_id, by_hand))
    if former:
        after_loss(turn, former.id)
    # A topic that has had no event and no article will give its parent in its first event.
    if topic.seq or topic.size:
        turn.updated_topics[topic.id] = topic
