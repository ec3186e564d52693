"""Gives articles on one story one topic, whatever their language."""

import logging

from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import lifecycle
from tdtstream.detection.rules.choice import Choice
from tdtstream.detection.rules.measures import meaning
from tdtstream.detection.rules.measures.meaning import Arrival, Link
from tdtstream.detection.rules.policy import Policy
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.meaning.changes import Plot, PlotExample, point_of
from tdtstream.detection.state import StreamState
from tdtstream.records.analysed import Analysed, Meaning
from tdtstream.records.commands import Follow

logger = logging.getLogger(__name__)

#: The score at which the evidence is even.
EVEN = 0.5


def reconsider(state: StreamState, policy: Policy, record: Analysed, choice: Choice) -> list[Link]:
    """An article that is a first story by its words may not be one in another language.

    This changes `choice` if so, and returns the links that it weighed.
    """
    if record.meaning is None or choice.decided_by != "score" or choice.shares:
        return []
    space, lang = state.meaning.spaces.get(record.meaning.model), record.text.lang
    if space is None or not space.speaks_besides(lang):
        return []
    arrival = Arrival(point_of(record.meaning), lang, choice.time, choice.topic)
    links = meaning.links(state.ledger, space, arrival, policy.linking)
    if choice.topic is None and links and links[0].score > EVEN:
        choice.topic, choice.score = links[0].topic, links[0].score
    return links


def plot(turn: Turn, article: Article, meaning: Meaning) -> None:
    spaces = turn.state.meaning.spaces
    if len(spaces) == 1 and meaning.model not in spaces:
        logger.warning(
            "the vectors of stream %r were made by %s, and now by %s. No topic is lost, but one "
            "is found from other languages only once it has an article from the new model",
            turn.ledger.stream,
            *spaces,
            meaning.model,
        )
    turn.commit(Plot(article.id, point_of(meaning)))


def plot_examples(turn: Turn, topic: Topic, command: Follow) -> None:
    for text, example in zip(command.examples, command.meanings, strict=False):
        if example:
            turn.commit(PlotExample(topic.id, text.lang, point_of(example)))


def merge_translation(turn: Turn, topic: Topic, link: Link) -> None:
    """An article that joined a topic by its words may show that topic to be another's story."""
    if link.score <= EVEN or link.topic is topic or turn.policy.as_in_paper:
        return
    if link.topic.id in turn.ledger.topics and link.topic.live:
        lifecycle.merge_twins(turn, topic, link.topic)
