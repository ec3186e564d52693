"""Topics open, merge, are labelled, and close."""

from sys import intern

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.effects import membership, storylines
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.ledger.stream import Ledger, span


def open_topic(ledger: Ledger, change: changes.Open) -> None:
    topic = ledger.topics[change.topic.id] = change.topic
    topic.lang = intern(topic.lang)
    ledger.index(topic)
    # If a merge is being undone, the archive must stop leading from this topic to the other.
    ledger.archive.fates.pop(topic.id, None)


def absorb(ledger: Ledger, change: changes.Absorb) -> None:
    source, into = ledger.topics[change.topic_id], ledger.topics[change.into]
    for article_id in list(source.articles):
        membership.move(ledger, ledger.articles[article_id], source, into, change.by_hand)
    # What is left comes from the articles that have been forgotten.
    if source.size:
        ledger.archive.note_fate(source.id, into.id)
    into.size, source.size = into.size + source.size, 0
    for counts, left in ((into.languages, source.languages), (into.sources, source.sources)):
        for key, count in left.items():
            membership.tally(counts, key, count)
    into.forgotten_period = span(into.forgotten_period, source.forgotten_period)
    into.first_at, into.last_at = span((into.first_at, into.last_at), source.forgotten_period)
    into.burst.absorb(source.burst)
    into.importance = max(into.importance, source.importance)
    if source.parent_id not in ledger.storylines:
        if storyline := ledger.storylines.get(into.parent_id):
            storyline.burst.absorb(source.burst)
        storylines.supersede(ledger, source.parent_id, into.parent_id)
    shut(ledger, changes.Shut(source.id))
    drop(ledger, changes.Drop(source.id))


def label(ledger: Ledger, change: changes.Label) -> None:
    topic = ledger.topics[change.topic_id]
    if change.headline_from != topic.headline_from or change.headlines != topic.headlines:
        _change_lenders(ledger, topic, change.headline_from, change.headlines)
        ledger.index(topic)
    topic.headline, topic.keywords = change.headline, change.keywords
    topic.labelled_size = topic.size


def confirm(ledger: Ledger, change: changes.Confirm) -> None:
    ledger.topics[change.topic_id].confirmed = True


def note_test(ledger: Ledger, change: changes.Tested) -> None:
    topic = ledger.topics[change.topic_id]
    topic.tested_size = topic.size


def park(ledger: Ledger, change: changes.Park) -> None:
    topic = ledger.topics[change.topic_id]
    _close(ledger, topic)
    topic.parked = True
    for listener in ledger.listeners:
        listener.parked(topic)


def reopen(ledger: Ledger, change: changes.Reopen) -> None:
    topic = ledger.topics[change.topic_id]
    topic.live, topic.parked = True, False
    ledger.index(topic)
    ledger.idle.touch(topic, ledger.clock.now)
    for listener in ledger.listeners:
        listener.parked(topic)


def shut(ledger: Ledger, change: changes.Shut) -> None:
    topic = ledger.topics[change.topic_id]
    if topic.live:
        _close(ledger, topic)
    topic.parked = False
    for listener in ledger.listeners:
        listener.ended(topic)
    for article_id in topic.articles:
        article = ledger.articles[article_id]
        article.key_terms = article.key_words = b""


def drop(ledger: Ledger, change: changes.Drop) -> None:
    topic = ledger.topics.pop(change.topic_id)
    _change_lenders(ledger, topic, "", {})
    if topic.size > 1:
        ledger.archive.note_fate(topic.id, topic.size)
    if topic.size and (storyline := ledger.storylines.get(topic.parent_id)):
        storyline.past_topics += 1
        storyline.past_size += topic.size
        storyline.past_period = span(storyline.past_period, topic.forgotten_period)
    storylines.leave(ledger, topic)
    if topic.parent_id not in ledger.storylines:
        storylines.supersede(ledger, topic.parent_id, None)


def _close(ledger: Ledger, topic: Topic) -> None:
    topic.live = False
    ledger.idle.remove(topic)
    ledger.followed.pop(topic.id, None)
    if topic.known_as is not None:
        del ledger.known[topic.lang, topic.known_as]


def _change_lenders(
    ledger: Ledger, topic: Topic, headline_from: str | None, headlines: dict[str, tuple[str, str]]
) -> None:
    """A forgotten article is let go once the topic no longer shows its title."""
    ledger.named_topics.discard(topic.id)
    former = [topic.headline_from or "", *(lender for lender, _ in topic.headlines.values())]
    topic.headline_from, topic.headlines = headline_from, headlines
    for article_id in former:
        lender = ledger.lenders.get(article_id)
        if lender and lender.topic_id == topic.id and not topic.shows_title_of(article_id):
            del ledger.lenders[article_id]
