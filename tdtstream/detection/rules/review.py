"""Re-estimation: earlier decisions are looked at again, now that more is known."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import lifecycle
from tdtstream.detection.rules.measures.merging import twins
from tdtstream.detection.rules.measures.ranking import Ranking, rank
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.words.signal import Language

#: Under the paper's measures every article is scored once more, this many articles later.
LAG = 40
#: A topic is tested for a split from this size, and whenever it has grown by this factor.
SPLIT_SIZE, SPLIT_GROWTH = 6, 1.3
#: Past this size a topic is left whole: the test would stall the stream.
MAX_SPLIT_SIZE = 2000


def after_joining(turn: Turn, article: Article, topic: Topic, ranking: Ranking) -> None:
    """Do one article's share of re-estimation."""
    language = turn.words.languages[article.lang]
    if turn.policy.as_in_paper:
        _score_again(turn, language, language.ordinals[article.id] - LAG)
        return
    if ranking.fits:
        topic = _merge_with_twins(turn, language, topic, ranking)
    if topic.size >= SPLIT_SIZE and topic.size >= SPLIT_GROWTH * topic.tested_size:
        _split_if_two_stories(turn, language, topic)


def _merge_with_twins(turn: Turn, language: Language, topic: Topic, ranking: Ranking) -> Topic:
    """A topic that has grown may turn out to be one story with others. Returns the survivor."""
    find = language.engine.lend(twins)
    for slot in find(ranking.candidates, len(ranking.fits), turn.policy.merging):
        topic = lifecycle.merge_twins(turn, topic, language.topics[slot])
    return topic


def _split_if_two_stories(turn: Turn, language: Language, topic: Topic) -> None:
    left_whole = turn.policy.spans_events or topic.permanent or topic.shaped_by_hand
    if left_whole or topic.size > MAX_SPLIT_SIZE:
        return
    if leaving := language.breakaway(topic):
        lifecycle.split(turn, leaving, topic, "re-estimation")
    turn.commit(changes.Tested(topic.id))


def _score_again(turn: Turn, language: Language, ordinal: int) -> None:
    article = language.articles.get(ordinal)
    if article is None or article.placed_by_hand:
        return
    topic = turn.ledger.topics[article.topic_id]
    alone = topic.size == 1 + len(article.reprints or ())
    if not topic.live or (alone and not topic.absorbable):
        return
    vector, time = language.engine.recall(ordinal)
    fits = Ranking(*language.engine.lend(rank)(vector, time, ordinal, turn.policy.scoring)).fits
    if fits and (into := language.topics[fits[0]]) is not topic:
        if alone:
            lifecycle.merge(turn, topic, into, "re-estimation")
        else:
            lifecycle.move(turn, lifecycle.with_reprints([article]), topic, into, "re-estimation")
