"""What each change does to a stream's ledger, whether live or from the journal."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from tdtstream.detection.change import Change
from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.archive import Trace
from tdtstream.detection.ledger.clock import LATENESS
from tdtstream.detection.ledger.model import Article, Storyline, Topic
from tdtstream.detection.ledger.stream import Ledger, span

#: The most sources that a topic counts. One that never closes would else gather them for ever.
MAX_SOURCES = 10_000

# Time


def _observe(ledger: Ledger, change: changes.Observe) -> None:
    clock = ledger.clock
    before, checked = clock.now, clock.checked
    feed = clock.observe(change.date, change.time, change.partition, ledger.count)
    if not change.is_arrival:
        clock.dated_at = ledger.count
    if not checked and not before <= clock.now <= before + LATENESS:
        # The clock has only now found its bearings, so idle times start here.
        ledger.idle.restart(clock.now)
    elif clock.now < before:
        ledger.idle.rewind(clock.now)
    if feed.doubted or change.time < change.date:
        for date, article_id in feed.review_doubts(change.date, change.time, change.article_id):
            _redate(ledger, article_id, date)


def _redate(ledger: Ledger, article_id: str, date: float) -> None:
    article = ledger.articles.get(article_id)
    if article and article.topic_id and (topic := ledger.topics[article.topic_id]).live:
        ledger.idle.touch(topic, ledger.clock.now)
        for listener in ledger.listeners:
            listener.redated(article, date)


def _wait(ledger: Ledger, change: changes.Wait) -> None:
    ledger.clock.quiet += change.seconds


# Articles


def _admit(ledger: Ledger, change: changes.Admit) -> None:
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
    _enter(ledger, article, topic)


def _displace(ledger: Ledger, article: Article) -> None:
    """Drop the earlier version of an article."""
    old = ledger.articles.pop(article.id)
    _drop_namesake(ledger, old)
    if old.topic_id:
        topic = ledger.topics[old.topic_id]
        article.reprints = old.reprints
        _detach(ledger, old)
        was_stale = topic.period_is_stale
        _leave(old, topic)
        if (article.topic_id, article.published_at) == (old.topic_id, old.published_at):
            topic.period_is_stale = was_stale
        for listener in ledger.listeners:
            listener.withdrawn(old)


def _withdraw(ledger: Ledger, change: changes.Withdraw) -> None:
    _withdraw_forgotten(ledger, change.article_id)
    article = ledger.articles.get(change.article_id)
    if article is None or not article.topic_id:
        return
    topic = ledger.topics[article.topic_id]
    _detach(ledger, article)
    _leave(article, topic)
    if article.reprints:
        heir = ledger.articles[article.reprints[0]]
        _count(heir, topic, -1)
        heir.original, heir.reprints = None, article.reprints[1:]
        heir.independent = article.independent
        _count(heir, topic, 1)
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
        _count(forgotten, ledger.topics[forgotten.topic_id], -1)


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


def _amend(ledger: Ledger, change: changes.Amend) -> None:
    ledger.archive.put(change.article.id, Trace.of(change.article))
    if lender := ledger.lenders.get(change.article.id):
        lender.headline = change.article.headline


def _relocate(ledger: Ledger, change: changes.Relocate) -> None:
    article, into = ledger.articles[change.article_id], ledger.topics[change.topic_id]
    source = ledger.topics[article.topic_id]
    _move(ledger, article, source, into, change.by_hand)
    source.shaped_by_hand |= change.by_hand
    if article.original is not None and ledger.articles[article.original].topic_id != into.id:
        _detach(ledger, article)


def _hold_tags(ledger: Ledger, change: changes.HoldTags) -> None:
    if article := ledger.articles.get(change.article_id):
        article.tagged_by_hand = change.by_hand
    elif trace := ledger.trace_of(change.article_id):
        ledger.archive.put(change.article_id, trace._replace(tagged_by_hand=change.by_hand))


def _forget(ledger: Ledger, change: changes.Forget) -> None:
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


def _move(ledger: Ledger, article: Article, source: Topic, into: Topic, by_hand: bool) -> None:
    _leave(article, source)
    for listener in ledger.listeners:
        listener.moved(article, into)
    article.topic_id = into.id
    article.placed_by_hand |= by_hand
    into.shaped_by_hand |= by_hand
    _enter(ledger, article, into)


def _enter(ledger: Ledger, article: Article, topic: Topic) -> None:
    topic.articles[article.id] = None
    _count(article, topic, 1)
    if (date := article.published_at) is not None:
        if date < topic.first_at:
            topic.first_at = date
        if date > topic.last_at:
            topic.last_at = date
    if topic.live:
        ledger.idle.touch(topic, ledger.clock.now)


def _leave(article: Article, topic: Topic) -> None:
    del topic.articles[article.id]
    _count(article, topic, -1)
    topic.period_is_stale |= article.published_at in (topic.first_at, topic.last_at)


def _count(article: Article, topic: Topic, change: int) -> None:
    topic.size += change
    _tally(topic.languages, article.lang, change)
    if article.independent:
        _tally(topic.sources, article.source or "", change)


def _tally(counts: dict[str, int], key: str, change: int) -> None:
    count = counts.get(key, 0) + change
    if count <= 0:
        counts.pop(key, None)
    elif len(counts) < MAX_SOURCES or key in counts:
        counts[key] = count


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


# Topics


def _open(ledger: Ledger, change: changes.Open) -> None:
    topic = ledger.topics[change.topic.id] = change.topic
    ledger.index(topic)
    # It has a fate if a merge is being undone.
    ledger.archive.fates.pop(topic.id, None)


def _absorb(ledger: Ledger, change: changes.Absorb) -> None:
    source, into = ledger.topics[change.topic_id], ledger.topics[change.into]
    for article_id in list(source.articles):
        _move(ledger, ledger.articles[article_id], source, into, change.by_hand)
    # What is left comes from the articles that have been forgotten.
    if source.size:
        ledger.archive.note_fate(source.id, into.id)
    into.size, source.size = into.size + source.size, 0
    for counts, left in ((into.languages, source.languages), (into.sources, source.sources)):
        for key, count in left.items():
            _tally(counts, key, count)
    into.forgotten_period = span(into.forgotten_period, source.forgotten_period)
    into.first_at, into.last_at = span((into.first_at, into.last_at), source.forgotten_period)
    into.burst.absorb(source.burst)
    into.importance = max(into.importance, source.importance)
    if source.parent_id not in ledger.storylines:
        if storyline := ledger.storylines.get(into.parent_id):
            storyline.burst.absorb(source.burst)
        _supersede(ledger, source.parent_id, into.parent_id)
    _shut(ledger, changes.Shut(source.id))
    _drop(ledger, changes.Drop(source.id))


def _label(ledger: Ledger, change: changes.Label) -> None:
    topic = ledger.topics[change.topic_id]
    if change.headline_from != topic.headline_from or change.headlines != topic.headlines:
        _change_lenders(ledger, topic, change.headline_from, change.headlines)
        ledger.index(topic)
    topic.headline, topic.keywords = change.headline, change.keywords
    topic.labelled_size = topic.size


def _confirm(ledger: Ledger, change: changes.Confirm) -> None:
    ledger.topics[change.topic_id].confirmed = True


def _warm(ledger: Ledger, change: changes.Warm) -> None:
    topic, scale = ledger.topics[change.topic_id], ledger.scale
    storyline = ledger.storylines.get(topic.parent_id)
    scale.count(change.source)
    for story in (topic, storyline) if storyline else (topic,):
        story.burst.warm(change.weight, change.time, ledger.count)
        if story.burst.level or story.burst.peak:
            importance = scale.follow(story.burst, is_whole_story=story is (storyline or topic))
            story.importance = max(story.importance, importance)


def _alert(ledger: Ledger, change: changes.Alert) -> None:
    topic = ledger.topics[change.topic_id]
    ledger.burst_of(topic).alerted = change.importance
    ledger.scale.overdraft += 1
    topic.importance = max(topic.importance, change.importance)


def _tested(ledger: Ledger, change: changes.Tested) -> None:
    topic = ledger.topics[change.topic_id]
    topic.tested_size = topic.size


def _park(ledger: Ledger, change: changes.Park) -> None:
    topic = ledger.topics[change.topic_id]
    _close(ledger, topic)
    topic.parked = True
    for listener in ledger.listeners:
        listener.parked(topic)


def _reopen(ledger: Ledger, change: changes.Reopen) -> None:
    topic = ledger.topics[change.topic_id]
    topic.live, topic.parked = True, False
    ledger.index(topic)
    ledger.idle.touch(topic, ledger.clock.now)
    for listener in ledger.listeners:
        listener.parked(topic)


def _shut(ledger: Ledger, change: changes.Shut) -> None:
    topic = ledger.topics[change.topic_id]
    if topic.live:
        _close(ledger, topic)
    topic.parked = False
    for listener in ledger.listeners:
        listener.ended(topic)
    for article_id in topic.articles:
        article = ledger.articles[article_id]
        article.key_terms = article.key_words = b""


def _drop(ledger: Ledger, change: changes.Drop) -> None:
    topic = ledger.topics.pop(change.topic_id)
    _change_lenders(ledger, topic, "", {})
    if topic.size > 1:
        ledger.archive.note_fate(topic.id, topic.size)
    if topic.size and (storyline := ledger.storylines.get(topic.parent_id)):
        storyline.past_topics += 1
        storyline.past_size += topic.size
        storyline.past_period = span(storyline.past_period, topic.forgotten_period)
    _leave_storyline(ledger, topic)
    if topic.parent_id not in ledger.storylines:
        _supersede(ledger, topic.parent_id, None)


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


# Storylines


def _name(ledger: Ledger, change: changes.Name) -> None:
    storyline = ledger.storylines.setdefault(change.parent_id, Storyline(change.parent_id, ""))
    storyline.name, storyline.named_by_hand = change.name, change.by_hand
    storyline.named_size = change.size
    if founder := ledger.topics.get(storyline.id):
        founder.has_founded = True
    ledger.named_storylines.discard(storyline.id)
    if change.by_hand:
        ledger.named_storylines.add(storyline.id)


def _adopt(ledger: Ledger, change: changes.Adopt) -> None:
    topic, storyline = ledger.topics[change.topic_id], ledger.storylines.get(change.parent_id)
    former_id = topic.parent_id
    former = ledger.storylines.get(former_id)
    # A storyline that the topic is only now founding is not where it comes from.
    left = former if former and topic.id in former.topics else topic
    if former_id != change.parent_id:
        _leave_storyline(ledger, topic)
    topic.parent_id = change.parent_id
    topic.adopted_by_hand |= change.by_hand
    is_last = former_id not in ledger.storylines
    if is_last:
        _supersede(ledger, former_id, topic.parent_id)
    for listener in ledger.listeners:
        listener.adopted(topic)
    if storyline and topic.id not in storyline.topics:
        storyline.topics[topic.id] = None
        if is_last or left is topic:
            storyline.burst.absorb(left.burst)
            storyline.importance = max(storyline.importance, left.importance)
    elif not storyline and left is not topic:
        topic.burst.alerted = left.burst.alerted


def _unite(ledger: Ledger, change: changes.Unite) -> None:
    source, into = ledger.storylines[change.parent_id], ledger.storylines[change.into]
    into.past_topics += source.past_topics
    into.past_size += source.past_size
    into.past_period = span(into.past_period, source.past_period)
    for topic_id in list(source.topics):
        _adopt(ledger, changes.Adopt(topic_id, into.id, by_hand=False))


def _supersede(ledger: Ledger, parent_id: str, by: str | None) -> None:
    if parent_id != by:
        for listener in ledger.listeners:
            listener.superseded(parent_id, by)


def _leave_storyline(ledger: Ledger, topic: Topic) -> None:
    if storyline := ledger.storylines.get(topic.parent_id):
        del storyline.topics[topic.id]
        if not storyline.topics:
            del ledger.storylines[storyline.id]
            ledger.named_storylines.discard(storyline.id)


# Corrections


def _keep(ledger: Ledger, change: changes.Keep) -> None:
    ledger.corrections[change.correction.command_id] = change.correction


def _lapse(ledger: Ledger, change: changes.Lapse) -> None:
    del ledger.corrections[change.command_id]


EFFECTS: dict[type[Change], Callable[[Ledger, Any], None]] = {
    changes.Observe: _observe,
    changes.Wait: _wait,
    changes.Admit: _admit,
    changes.Withdraw: _withdraw,
    changes.Relocate: _relocate,
    changes.HoldTags: _hold_tags,
    changes.Forget: _forget,
    changes.Amend: _amend,
    changes.Open: _open,
    changes.Absorb: _absorb,
    changes.Label: _label,
    changes.Confirm: _confirm,
    changes.Warm: _warm,
    changes.Alert: _alert,
    changes.Tested: _tested,
    changes.Park: _park,
    changes.Reopen: _reopen,
    changes.Shut: _shut,
    changes.Drop: _drop,
    changes.Name: _name,
    changes.Adopt: _adopt,
    changes.Unite: _unite,
    changes.Keep: _keep,
    changes.Lapse: _lapse,
}
