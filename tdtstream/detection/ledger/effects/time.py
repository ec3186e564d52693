"""The stream's clock moves."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.clock import LATENESS
from tdtstream.detection.ledger.stream import Ledger


def observe(ledger: Ledger, change: changes.Observe) -> None:
    clock = ledger.clock
    before, checked = clock.now, clock.checked
    own = clock.observe(change.date, change.time, change.partition, ledger.count)
    if not change.is_arrival:
        clock.dated_at = ledger.count
    if not checked and not before <= clock.now <= before + LATENESS:
        # The clock has only now found its bearings, so idle times start here.
        ledger.idle.restart(clock.now)
    elif clock.now < before:
        ledger.idle.rewind(clock.now)
    if own.doubted or change.time < change.date:
        for date, article_id in own.review_doubts(change.date, change.time, change.article_id):
            _redate(ledger, article_id, date)


def _redate(ledger: Ledger, article_id: str, date: float) -> None:
    article = ledger.articles.get(article_id)
    if article and article.topic_id and (topic := ledger.topics[article.topic_id]).live:
        ledger.idle.touch(topic, ledger.clock.now)
        for listener in ledger.listeners:
            listener.redated(article, date)


def wait(ledger: Ledger, change: changes.Wait) -> None:
    ledger.clock.quiet += change.seconds
