"""Articles that are analysed once, with their answers kept apart from them."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import RecordBatch
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.parsing import Parser, describe_rejection
from tdtstream.steps.rejections import RejectionWindow

#: An article's stream and id.
Key = tuple[str, str]


class Answer(Struct, frozen=True):
    """Where an article belongs."""

    topic: str
    parent: str | None = None
    #: Whether the detector is told its topic, in which case it is not scored.
    known: bool = False


class BigStory(Struct, frozen=True):
    """The articles of a true storyline. All others are outside it."""

    sure: set[Key] = set()
    #: These count neither for nor against.
    unsure: set[Key] = set()


class Corpus(Struct, frozen=True):
    #: All that the detector sees.
    articles: list[Analysed]
    #: For the labelled articles, in the order in which they first arrive.
    answers: dict[Key, Answer]
    #: By `gold_storyline`.
    storylines: dict[str, BigStory] = {}


def key_of(article: Analysed) -> Key:
    return article.stream, article.id


def read_corpus(
    batches: Iterable[RecordBatch], settings: Settings, on_rejection: Callable[[str], object]
) -> Corpus:
    """A bad record is left out, and `on_rejection` is given its place and its fault."""
    parser, analyser = Parser(settings.input), Analyser(settings)
    corpus, window = Corpus([], {}), RejectionWindow()
    for batch in batches:
        for index, record in enumerate(batch.records):
            try:
                fields, parsed = parser.read_fields(record), parser.parse(record)
                topic, parent = _label(fields, "gold_topic"), _label(fields, "gold_parent")
                storyline = _label(fields, "gold_storyline")
                [article] = analyser.analyse_articles([parsed])
            except RejectedError as error:
                on_rejection(f"{batch.where(index)}: {error}")
                window.add(describe_rejection(record, error))
                continue
            # The fields that settings pass through could include the answers.
            corpus.articles.append(replace(article, extra=None, partition=record.partition))
            if storyline is not None:
                corpus.storylines.setdefault(storyline, BigStory()).sure.add(key_of(article))
            if topic is not None:
                known = article.known_topic is not None
                corpus.answers[key_of(article)] = Answer(topic, parent, known)
    if window.mostly_rejected and not corpus.articles:
        raise TdtstreamError(window.advice())
    return corpus


def _label(fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name)
    if value is None or value == "":
        return None
    if type(value) not in (str, int, float):
        raise RejectedError("bad_field", f"{name!r} is not a string or a number")
    return str(value)
