"""Articles come, move, and go."""

from collections import Counter

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.archive import Trace
from tdtstream.detection.ledger.effects import membership
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.ledger.stream import Ledger


def admit(ledger: Ledger, change: changes.Admit) -> None:
    article = change.article
    if article.id in ledger.articles:
        _displace(ledger, article)
    ledger.articles[article.id] = article
    ledger.count += 1
    if article.given_id is not None:
        ledger.namesakes.setdefault(article.given_id, {})[article.id] = None
    if not article.topic_id:
        return

    topic = ledger.topics[article.topic_id]
    ledger.clock.quiet = 0.0
    if article.original is not None:
        original = ledger.articles[article.original]
        original.reprints = original.reprints or []
        original.reprints.append(article.id)
    membership.enter(ledger, article, topic)


def _displace(ledger: Ledger, article: Article) -> None:
    """Drop the earlier version of an article."""
    old = ledger.articles.pop(article.id)
    _drop_namesake(ledger, old)
    if old.topic_id:
        topic = ledger.topics[old.topic_id]
        article.reprints = old.reprints
        _detach(ledger, old)
        was_stale = topic.period_is_stale
        membership.leave(old, topic)
        if (article.topic_id, article.published_at) == (old.topic_id, old.published_at):
            topic.period_is_stale = was_stale
        for listener in ledger.listeners:
            listener.withdrawn(old)


def withdraw(ledger: Ledger, change: changes.Withdraw) -> None:
    _withdraw_forgotten(ledger, change.article_id)
    article = ledger.articles.get(change.article_id)
    if article is None or not article.topic_id:
        return
    topic = ledger.topics[article.topic_id]
    _detach(ledger, article)
    membership.leave(article, topic)
    if article.reprints:
        heir = ledger.articles[article.reprints[0]]
        membership.count(heir, topic, -1)
        heir.original, heir.reprints = None, article.reprints[1:]
        heir.independent = article.independent
        membership.count(heir, topic, 1)
        for reprint in heir.reprints:
            ledger.articles[reprint].original = heir.id
        for listener in ledger.listeners:
            listener.succeeded(article, heir)
    for listener in ledger.listeners:
        listener.withdrawn(article)
    ledger.articles[article.id] = Article(
        article.id, article.published_at, article.addresses, article.sketch, article.given_id
    )


def _withdraw_forgotten(ledger: Ledger, article_id: str) -> None:
    forgotten = ledger.lenders.pop(article_id, None)
    if trace := ledger.trace_of(article_id):
        ledger.archive.erase(article_id)
        if topic := ledger.topics.get(trace.topic_id):
            if not forgotten and (lang := _forgotten_language(ledger, topic)):
                forgotten = Article(article_id, None, topic_id=topic.id, lang=lang)
        elif trace.topic_id in ledger.archive.fates:
            ledger.archive.note_fate(trace.topic_id, ledger.archive.size_of(trace.topic_id) - 1)
    if forgotten:
        membership.count(forgotten, ledger.topics[forgotten.topic_id], -1)


def _forgotten_language(ledger: Ledger, topic: Topic) -> str | None:
    """That of most of a topic's forgotten articles, since a trace has none.

    ``None`` if it counts no forgotten article: an undone merge gives back only remembered ones.
    """
    if topic.size <= len(topic.articles):
        return None
    forgotten = Counter(topic.languages)
    if len(forgotten) > 1:
        forgotten.subtract(ledger.articles[article_id].lang for article_id in topic.articles)
    return max(forgotten, key=forgotten.__getitem__, default=None)


def amend(ledger: Ledger, change: changes.Amend) -> None:
    ledger.archive.put(change.article.id, Trace.of(change.article))
    if lender := ledger.lenders.get(change.article.id):
        lender.headline = change.article.headline


def relocate(ledger: Ledger, change: changes.Relocate) -> None:
    article, into = ledger.articles[change.article_id], ledger.topics[change.topic_id]
    source = ledger.topics[article.topic_id]
    membership.move(ledger, article, source, into, change.by_hand)
    source.shaped_by_hand |= change.by_hand
    if article.original is not None and ledger.articles[article.original].topic_id != into.id:
        _detach(ledger, article)


def hold_tags(ledger: Ledger, change: changes.HoldTags) -> None:
    if article := ledger.articles.get(change.article_id):
        article.tagged_by_hand = change.by_hand
    elif trace := ledger.trace_of(change.article_id):
        ledger.archive.put(change.article_id, trace._replace(tagged_by_hand=change.by_hand))


def forget(ledger: Ledger, change: changes.Forget) -> None:
    article = ledger.articles.popitem(last=False)[1]
    ledger.has_forgotten, ledger.archive.capacity = True, change.capacity
    _drop_namesake(ledger, article)
    _detach(ledger, article)
    for reprint in article.reprints or ():
        ledger.articles[reprint].original = None
    if not article.topic_id:
        return
    topic = ledger.topics[article.topic_id]
    del topic.articles[article.id]
    if change.capacity:
        ledger.archive.put(article.id, Trace.of(article))
    if (date := article.published_at) is not None:
        first, last = topic.forgotten_period
        topic.forgotten_period = min(first, date), max(last, date)
    if topic.shows_title_of(article.id):
        article.reprints = None
        ledger.lenders[article.id] = article
    for listener in ledger.listeners:
        listener.forgotten(article, topic)


def _detach(ledger: Ledger, article: Article) -> None:
    """End a reprint's tie to its original."""
    if article.original is not None:
        (ledger.articles[article.original].reprints or []).remove(article.id)
        article.original = None


def _drop_namesake(ledger: Ledger, article: Article) -> None:
    if article.given_id is not None:
        del ledger.namesakes[article.given_id][article.id]
        if not ledger.namesakes[article.given_id]:
            del ledger.namesakes[article.given_id]
