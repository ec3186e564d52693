"""Replaces an article by its new version, which stays in its topic unless it is another story."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.archive import Trace
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import (
    alerts,
    caps,
    identity,
    labels,
    lifecycle,
    linking,
    outcomes,
    placing,
)
from tdtstream.detection.rules.choice import Choice, choose
from tdtstream.detection.rules.turn import Turn
from tdtstream.records import events
from tdtstream.records.analysed import Analysed

#: How many of an article's addresses a takedown can find it by.
MAX_ADDRESSES = 8


def edit(turn: Turn, record: Analysed, old: Article) -> None:
    topic = turn.ledger.topics[old.topic_id]
    is_comparable = old.lang == record.text.lang and not old.placed_by_hand
    if is_comparable and identity.overlap(old, record.text) < identity.RELATED:
        _rewrite(turn, record, old, topic)
    else:
        _touch_up(turn, record, old, topic)
    caps.enforce_after_edit(turn, record.text.lang)


def edit_forgotten(turn: Turn, record: Analysed, trace: Trace) -> None:
    """Its words are no longer at hand, so it stays in its topic whatever it now says."""
    ledger = turn.ledger
    article = Article(
        record.id,
        trace.published_at,
        (trace.address,),
        topic_id=trace.topic_id,
        fingerprint=record.fingerprint,
        headline=record.headline,
        found_by_key=trace.found_by_key,
        tagged_by_hand=trace.tagged_by_hand,
    )
    turn.commit(changes.Amend(article))
    if (topic := ledger.topics.get(trace.topic_id)) is None:
        # The topic has no record any more, and this is the only title of it that is known.
        topic = lifecycle.new_topic(trace.topic_id, article)
        topic.size = ledger.archive.size_of(topic.id)
    elif topic.shows_title_of(article.id):
        labels.relabel(turn, topic)
    outcomes.tell_placement(turn, record, article, topic, events.ArticleUpdated, {})
    if topic.id not in ledger.topics:
        del turn.told[topic.id]


def _touch_up(turn: Turn, record: Analysed, old: Article, topic: Topic) -> None:
    """The article keeps its standing, unless it has ceased to be a reprint."""
    choice, article = _read_again(turn, record, old)
    stays_a_copy = old.original is not None and (choice.original == old.original or not topic.live)
    article.original = old.original if stays_a_copy else None
    article.shares = None
    if old.shares:
        # Its topics may have closed since, and so no longer be found.
        held = [share for share in old.shares if share.topic_id in turn.ledger.topics]
        article.shares = choice.shares or held
    article.independent = old.independent or (old.original is not None and not stays_a_copy)
    _stay(turn, record, article, choice, topic)


def _rewrite(turn: Turn, record: Analysed, old: Article, topic: Topic) -> None:
    """The article is placed anew. Its reprints have the old text, and stay where they are."""
    size, headline = topic.size, topic.headline
    turn.commit(changes.Withdraw(old.id))
    choice, article = _read_again(turn, record, old)
    linking.reconsider(turn.state, turn.policy, record, choice)
    if choice.topic is topic or (choice.topic is None and topic.live and not topic.articles):
        _stay(turn, record, article, choice, topic)
        return
    # Consumers learn of the new text first, while they still have the article in its old topic.
    fields = {"size": size, "headline": headline}
    outcomes.tell_placement(turn, record, article, topic, events.ArticleUpdated, fields)
    into = choice.topic or lifecycle.open_split(turn, article, topic, "re-estimation")
    placing.admit(turn, record, article, choice, into, is_new=False)
    lifecycle.tell_reassigned(turn, article.id, topic, into, "re-estimation")
    lifecycle.after_gain(turn, into)
    lifecycle.after_loss(turn, topic)


def _read_again(turn: Turn, record: Analysed, old: Article) -> tuple[Choice, Article]:
    date = record.published_at
    if date is None or record.date_is_arrival:
        date = old.published_at
    time = turn.ledger.clock.believe(date, record.partition)
    language = turn.words.language(record.text.lang)
    replaces = language.ordinals.get(old.id, -1)
    choice = choose(turn.ledger, language, turn.policy, record, time, replaces)
    article = placing.article_of(record, choice, date, old.given_id)
    article.addresses = tuple(dict.fromkeys(article.addresses + old.addresses))[:MAX_ADDRESSES]
    article.placed_by_hand, article.tagged_by_hand = old.placed_by_hand, old.tagged_by_hand
    return choice, article


def _stay(turn: Turn, record: Analysed, article: Article, choice: Choice, topic: Topic) -> None:
    period = turn.ledger.period(topic)
    placing.admit(turn, record, article, choice, topic, is_new=False)
    labels.relabel(turn, topic)
    if turn.ledger.period(topic) != period:
        turn.updated_topics[topic.id] = topic
    outcomes.tell_placement(turn, record, article, topic, events.ArticleUpdated, {})
    if article.independent and topic.live:
        alerts.confirm_if_due(turn, topic)
