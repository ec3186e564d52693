"""Says when a topic is confirmed, and when a story is worth an alert."""

import re
from itertools import islice

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.rules.choice import Choice
from tdtstream.detection.rules.turn import Turn
from tdtstream.records import events
from tdtstream.records.analysed import Analysed

#: The most sources that an event lists.
MAX_SOURCES = 20
#: An article that is this far behind its stream is part of a backfill.
LATE = 7 * DAY
#: A burst alerts at this importance, and again whenever it has become ten times as rare.
FIRST_ALERT, ESCALATION = 0.375, 0.2
#: The bar rises by this much, times the square of the overdraft, which bounds the rate of alerts.
RESTRAINT = 0.0013
#: No burst is under this level, about three fresh reports, however quiet the stream.
MIN_LEVEL = 19
#: An article counts for less as its share of figures nears this, and then for nothing.
ALL_FIGURES = 0.18
#: An article counts in full if it has this cosine with its story's outline, and else for less.
CENTRAL = 0.45
#: An alert tells of the article that sets it off, so that must have this cosine and this weight.
TELLING_COSINE, TELLING_WEIGHT = 0.25, 0.3
#: After a pause this long, an article is the next issue of a regular report if it has this cosine,
#: or the last one's title with other numbers.
REISSUE_COSINE, REISSUE_PAUSE = 0.9, DAY / 2
#: A title is compared with this many others, and is like one if half its words and this many agree.
STOCK_SAMPLE, STOCK_WORDS = 30, 3
#: After this many articles in a row from one source, the stream is that source's wire.
WIRE = 200

_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d]{3,}")


def warm(turn: Turn, topic: Topic, record: Analysed, choice: Choice) -> bool:
    """Count a new, independent article towards its story's burst, for as much as it is news.

    Returns whether it may set off an alert.
    """
    time, figures, fit = choice.time, choice.reading.figures, 1.0
    if turn.late or not time:
        return False
    burst = turn.ledger.burst_of(topic)
    if burst.time:
        fit, usual_figures = turn.words.languages[record.text.lang].engine.standing()
        figures = max(figures, usual_figures)
    weight = 1 - (figures / ALL_FIGURES) ** 3 if figures < ALL_FIGURES else 0.0
    if fit < CENTRAL:
        weight *= fit / CENTRAL
    elif burst.time and time > burst.time + REISSUE_PAUSE and _is_reissue(turn, topic, fit):
        weight = 0.0
    is_telling = fit >= TELLING_COSINE and weight >= TELLING_WEIGHT
    if record.source and turn.ledger.scale.run < WIRE:
        weight /= topic.sources.get(record.source, 1)
    turn.commit(changes.Warm(topic.id, weight, time, record.source))
    return is_telling and burst.level >= MIN_LEVEL


def alert_if_bursting(turn: Turn, topic: Topic, record: Analysed) -> None:
    """Call it after the outcome of an article that `warm` has let through."""
    burst, scale = turn.ledger.burst_of(topic), turn.ledger.scale
    importance = scale.importance(burst.level)
    bar = max(burst.alerted + ESCALATION, FIRST_ALERT + RESTRAINT * scale.overdraft**2)
    if importance >= bar and not _has_stock_title(turn, topic, record.headline, burst.time):
        turn.commit(changes.Alert(topic.id, importance))
        fields = {
            "article_id": record.id,
            "title": record.headline,
            "url": record.url,
            "importance": importance,
            "parent_id": topic.parent_id,
            "sources": _latest_sources(turn, topic),
        }
        turn.emit_about(topic, events.TopicTrending, fields)


def confirm_if_due(turn: Turn, topic: Topic, confirmed: bool = False) -> None:
    """Call it when a topic has gained articles. They are `confirmed` if their last topic was."""
    if not topic.confirmed and (
        confirmed or topic.independent_reports >= turn.policy.confirm_reports
    ):
        turn.commit(changes.Confirm(topic.id))
        sources = [source for source in islice(topic.sources, MAX_SOURCES) if source]
        turn.emit_about(topic, events.TopicConfirmed, {"sources": sources})


def _is_reissue(turn: Turn, topic: Topic, fit: float) -> bool:
    if fit > REISSUE_COSINE:
        return True
    latest = [turn.ledger.articles[i].headline for i in islice(reversed(topic.articles), 2)]
    return len(latest) == 2 and _DIGITS.sub("", latest[0]) == _DIGITS.sub("", latest[1])


def _has_stock_title(turn: Turn, topic: Topic, title: str, time: float) -> bool:
    """Whether its story had much the same title on earlier days, as "X sets monthly payout" has."""
    ledger, words = turn.ledger, set(_WORD.findall(title.casefold()))
    storyline = ledger.storylines.get(topic.parent_id)
    relatives = islice(reversed(storyline.topics), STOCK_SAMPLE) if storyline else ()
    ids = {*islice(reversed(topic.articles), STOCK_SAMPLE)}
    for relative in relatives:
        ids.update(islice(reversed(ledger.topics[relative].articles), 2))
    earlier = (
        article.headline.casefold()
        for article in map(ledger.articles.__getitem__, ids)
        if (article.published_at or time) < time - REISSUE_PAUSE
    )
    enough = max(STOCK_WORDS, len(words) / 2)
    return sum(len(words.intersection(_WORD.findall(each))) >= enough for each in earlier) > 1


def _latest_sources(turn: Turn, topic: Topic) -> list[str]:
    latest = (turn.ledger.articles[i] for i in islice(reversed(topic.articles), 10 * MAX_SOURCES))
    sources = dict.fromkeys(each.source for each in latest if each.independent and each.source)
    return list(islice(sources, MAX_SOURCES))
