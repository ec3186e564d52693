"""Says when a topic is confirmed, and when it is trending."""

from itertools import islice

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.rules.turn import Turn
from tdtstream.records import events

#: The most sources that an event lists.
MAX_SOURCES = 20
#: Independent reports that a burst needs among its latest.
BURST_REPORTS = 3


def announce(turn: Turn, topic: Topic, confirmed: bool = False) -> None:
    """Call it when a topic has gained articles. They are `confirmed` if their last topic was."""
    confirmed |= topic.confirmed or topic.independent_reports >= turn.policy.confirm_reports
    trending = turn.ledger.clock.now != 0 and turn.ledger.usual_heat.is_burst(topic)
    if confirmed and not topic.confirmed:
        sources = [source for source in islice(topic.sources, MAX_SOURCES) if source]
        turn.emit_about(topic, events.TopicConfirmed, {"sources": sources})
    if trending and not topic.trending:
        latest = _latest_sources(turn, topic)
        sources = list(dict.fromkeys(source for source in latest if source))
        trending = len(sources) + latest.count(None) >= BURST_REPORTS
        if trending:
            turn.emit_about(topic, events.TopicTrending, {"sources": sources})
    if (confirmed, trending) != (topic.confirmed, topic.trending):
        turn.commit(changes.Flag(topic.id, confirmed, trending))


def _latest_sources(turn: Turn, topic: Topic) -> list[str | None]:
    """The sources of the articles that make up a topic's heat."""
    latest = (turn.ledger.articles[i] for i in islice(reversed(topic.articles), 10 * MAX_SOURCES))
    sources = (article.source or None for article in latest if article.independent)
    return list(islice(sources, min(round(topic.heat) + 1, MAX_SOURCES)))
