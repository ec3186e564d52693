"""Gathers related topics into storylines."""

from collections.abc import Iterable

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Storyline, Topic
from tdtstream.detection.rules.measures import kinship
from tdtstream.detection.rules.naming import name_for
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.outlines.signal import Outlines
from tdtstream.detection.signals.outlines.terms import Gist, cosine, overlap
from tdtstream.detection.signals.words.signal import Language
from tdtstream.records import events

#: A name is chosen again whenever its storyline has grown by this factor.
GROWTH = 2
#: Articles that have this share of figures are routine reports, and make no storyline.
ROUTINE_FIGURES = 0.11


def seek_storyline(turn: Turn, topic: Topic, lang: str, gist: Gist) -> None:
    """Call it for a topic that has just opened or grown, with the gist of its latest article."""
    storylines = turn.ledger.storylines
    if not topic.adopted_by_hand and (kin := _closest_kin(turn, topic.parent_id, lang, gist)):
        own, other = storylines.get(topic.parent_id), storylines.get(kin)
        if own and other:
            merge(turn, *sorted((own, other), key=lambda s: (s.named_by_hand, len(s.topics))))
        elif own:
            join(turn, turn.ledger.topics[kin], own)
        else:
            join(turn, topic, other or storyline_of(turn, turn.ledger.topics[kin]))
    if storyline := storylines.get(topic.parent_id):
        _rename_if_grown(turn, storyline)


def relate(turn: Turn, part: Topic, source: Topic) -> None:
    """Two stories that have been split apart are of one storyline, unless they are routine."""
    outlines = turn.state.outlines.languages.get(source.lang)
    outline = outlines.by_parent.get(source.parent_id) if outlines else None
    if outline is None or outline.figures <= ROUTINE_FIGURES:
        join(turn, part, storyline_of(turn, source))


def _closest_kin(turn: Turn, parent_id: str, lang: str, gist: Gist) -> str | None:
    """The `parent_id` whose outline is of the same storyline as this one's, if any is."""
    language, outlines = turn.words.languages[lang], turn.state.outlines.languages[lang]
    own = outlines.by_parent[parent_id]
    if own.figures > ROUTINE_FIGURES:
        return None
    closest, best, engine = None, 0.0, language.engine
    for candidate in _candidates(language, outlines, gist):
        other = outlines.by_parent.get(candidate)
        if other is None or other is own or other.figures > ROUTINE_FIGURES:
            continue
        likeness = engine.lend(cosine)(own.terms, other.terms)
        if likeness > kinship.MIN_COSINE and _may_unite(turn, parent_id, candidate):
            shared = engine.lend(overlap)(own.terms, other.terms)
            topics = _count_topics(turn, parent_id), _count_topics(turn, candidate)
            evidence = kinship.gather(own, other, likeness, shared, topics)
            if (score := kinship.weigh(evidence, turn.policy.kinship)) > best:
                closest, best = candidate, score
    return closest


def _candidates(language: Language, outlines: Outlines, gist: Gist) -> Iterable[str]:
    """The parents of the topics that an article resembles, and those that its terms anchor."""
    found = [language.topics[slot].parent_id for slot in memoryview(gist.near).cast("q")]
    for listed in filter(None, map(outlines.by_anchor.get, memoryview(gist.lookups).cast("I"))):
        found += listed
    return dict.fromkeys(found) if len(found) > 1 else found


def _may_unite(turn: Turn, parent_id: str, other_id: str) -> bool:
    """Whether that would leave alone all that people have done."""
    own, other = map(turn.ledger.storylines.get, (parent_id, other_id))
    if other:
        return not (own and own.named_by_hand and other.named_by_hand)
    topic = turn.ledger.topics.get(other_id)
    return topic is not None and not (topic.adopted_by_hand or topic.permanent)


def _count_topics(turn: Turn, parent_id: str) -> int:
    storyline = turn.ledger.storylines.get(parent_id)
    return storyline.past_topics + len(storyline.topics) if storyline else 1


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
    # A topic that is only now opening gives its parent in its first event.
    if topic.seq or topic.size:
        turn.updated_topics[topic.id] = topic
