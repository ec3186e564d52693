"""Chooses a topic's headline and keywords from its articles."""

from itertools import islice

from tdtstream.detection.engine import to_words
from tdtstream.detection.state.changes import Label
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.turn import Turn

#: A label is chosen again whenever its topic has grown by this factor.
GROWTH = 1.5
#: How many of the latest articles are considered.
SAMPLE = 12
#: A new headline must be this much more central than the old one, so that labels do not flicker.
INERTIA = 1.05


def keywords_of(member: Member) -> list[str]:
    return _phrases(to_words(member.key_words), member.headline)


def _phrases(words: list[str], headline: str) -> list[str]:
    """Join the parts of a name or of a Japanese compound that stand together in the headline."""
    parts = [word for word in words if word in headline and not word.islower()]
    if len(parts) < 2:
        return words
    phrases: list[str] = []
    for word in words:
        if word not in parts:
            phrases.append(word)
            continue
        gap = " " if word[0].isupper() else ""
        place = len(phrases)
        for other in [each for each in phrases if not each.islower()]:
            for joined in (f"{other}{gap}{word}", f"{word}{gap}{other}"):
                if joined in headline:
                    place, word = min(place, phrases.index(other)), joined
                    phrases.remove(other)
                    break
        phrases.insert(place, word)
    return phrases


def is_due(topic: Topic) -> bool:
    """A topic has no headline if that was taken down when it had no other article to offer one."""
    return topic.size >= GROWTH * topic.labelled_size or not topic.headline


def relabel(turn: Turn, topic: Topic, parent_id: str | None = None) -> None:
    members = turn.state.members
    sample = [members[article_id] for article_id in islice(reversed(topic.articles), SAMPLE)]
    if topic.headline_from in topic.articles:
        sample.insert(0, members[topic.headline_from])

    headline, headline_from = topic.headline, topic.headline_from
    if headline_from is not None:
        chosen = _most_central(turn, topic, sample)
        headline, headline_from = (chosen.headline, chosen.id) if chosen else ("", "")
    keywords = topic.keywords
    if not topic.followed:
        keywords = _phrases(_central_words(turn, topic, sample), headline)
    label = Label(topic.id, headline, headline_from, keywords, parent_id or topic.parent_id)
    if (headline, set(keywords), label.parent_id) == (
        topic.headline,
        set(topic.keywords),
        topic.parent_id,
    ):
        label.keywords = topic.keywords
    else:
        turn.relabelled[topic.id] = topic
    turn.commit(label)


def _most_central(turn: Turn, topic: Topic, sample: list[Member]) -> Member | None:
    engine = turn.state.languages[topic.lang].engine

    def merit(member: Member) -> float:
        centrality = 0.0 if member.serial is None else engine.centrality(member.serial)
        return centrality * INERTIA if member.id == topic.headline_from else centrality

    return max(sample, key=merit, default=None)


def _central_words(turn: Turn, topic: Topic, sample: list[Member]) -> list[str]:
    if topic.slot is None:
        return []
    sample = [member for member in sample if member.key_terms]
    terms = b"".join(member.key_terms for member in sample)
    words = b"\n".join(member.key_words for member in sample)
    return turn.state.languages[topic.lang].engine.central_words(topic.slot, terms, words)
