"""The whole product as one object: articles and commands in, events out."""

import time
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import msgspec
import narwhals.stable.v2 as nw

from tdtstream.api.inputs import Data, Input, to_record
from tdtstream.api.options import AnySettings, AnyTagger, Watches, resolve_settings, resolve_watches
from tdtstream.detection import Detector
from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.records import commands
from tdtstream.records.analysed import Analysed, Tagging
from tdtstream.records.articles import DEFAULT_STREAM, InputRecord, Rejection
from tdtstream.records.events import ArticleTagged, CommandRejected, Event
from tdtstream.records.tags import TagSpellings
from tdtstream.records.topics import AnyRecord, StorylineRecord, TopicRecord
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.state import claim_state, load_state, save_state

#: An article's id, which a frame often holds as a number.
Id = str | int


class CommandError(TdtstreamError):
    """A command was refused. Its `event` has used up a `seq`, like any other."""

    def __init__(self, event: CommandRejected) -> None:
        super().__init__(event)
        self.event = event

    def __str__(self) -> str:
        return self.event.reason


class Pipeline:
    """Analyses, tags and groups articles in the calling thread. Use one for each thread.

    >>> pipeline = Pipeline()
    >>> [event.type for event in pipeline.process({"title": "Ferry catches fire off Skerry"})]
    ['topic.new']

    Without `settings`, it takes the defaults and the environment. `state` comes from `snapshot`.
    Each command returns its events, or raises `CommandError` and changes no topic.
    """

    def __init__(
        self,
        settings: AnySettings = None,
        state: bytes | None = None,
        *,
        tagger: AnyTagger = None,
        watches: Watches = None,
    ) -> None:
        if isinstance(state, str | PathLike):
            raise TdtstreamError("`state` is a snapshot's bytes: for a folder, use `Pipeline.load`")
        self._settings = settings = resolve_settings(settings, tagger)
        self._tagger = tagger  # Its file lasts only as long as it does.
        self._analyser = Analyser(settings)
        self._detector = (
            Detector(settings.detector)
            if state is None
            else Detector.restore(state, settings.detector)
        )
        self._detector.change_watches(resolve_watches(watches))

    @classmethod
    def load(
        cls, directory: str | PathLike[str], settings: AnySettings = None, **options: Any
    ) -> Self:
        """Go on from what `save` or `tdtstream replay --state` wrote."""
        state = load_state(Path(directory))
        if state is None:
            raise TdtstreamError(f"there is no saved state in {directory}")
        return cls(settings, state, **options)

    def save(self, directory: str | PathLike[str]) -> None:
        """Write the `snapshot`, in the form that `load` and `--state` take."""
        with claim_state(Path(directory)):
            save_state(Path(directory), self.snapshot())

    def snapshot(self) -> bytes:
        """All the topics and remembered articles, from which another pipeline can go on."""
        return self._detector.freeze().encode()

    def process(self, article: Any) -> list[Event]:
        """The events that an article causes. It is a dict, a frame's row or a string.

        Raises `RejectedError`, and changes nothing, if it cannot be used.
        """
        if nw.dependencies.is_into_dataframe(article):
            raise TdtstreamError("`process` takes one article: for a frame, use `process_all`")
        return self._detector.process(self._analyse(to_record(article, self._settings.input)))

    def process_all(self, articles: Data) -> Iterator[Event]:
        """As `process`, for each article of anything that `detect` takes, as it is iterated."""
        for record in Input(articles, self._settings.input).records():
            yield from self._detector.process(self._analyse(record))

    def topics(self) -> list[TopicRecord]:
        """How each topic stands, the largest first."""
        return [record for record in self._records() if isinstance(record, TopicRecord)]

    def storylines(self) -> list[StorylineRecord]:
        """How each storyline stands, the largest first."""
        return [record for record in self._records() if isinstance(record, StorylineRecord)]

    def topic_of(self, article_id: Id, *, stream: str = DEFAULT_STREAM) -> str | None:
        """The id of the topic that an article is in now, if it is in one and is remembered."""
        return self._detector.topic_of(stream, str(article_id))

    def watch(self, name: str, query: str) -> None:
        """Add or replace a standing query. Articles that match it cause `article.matched`."""
        self._detector.change_watches(resolve_watches({name: query}))

    def unwatch(self, name: str) -> None:
        self._detector.change_watches({name: None})

    def watches(self) -> dict[str, str]:
        """Each query by its name."""
        return {name: each.query for name, each in self._detector.watches().items() if each}

    def follow(
        self, name: str, examples: Iterable[Any], *, stream: str = DEFAULT_STREAM
    ) -> list[Event]:
        """Open a topic that never expires, for articles that are like `examples`."""
        records = Input(_several(examples), self._settings.input).records()
        texts = tuple(self._analyse(record).text for record in records)
        return self._give(commands.Follow, stream, name=_label(name), examples=texts)

    def merge(self, topic_id: str, into: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        return self._give(commands.Merge, stream, topic_id=topic_id, into=into)

    def split(
        self, topic_id: str, article_ids: Iterable[Id], *, stream: str = DEFAULT_STREAM
    ) -> list[Event]:
        """Move some of a topic's articles to a new topic."""
        ids = tuple(map(str, _several(article_ids)))
        return self._give(commands.Split, stream, topic_id=topic_id, article_ids=ids)

    def move(self, article_id: Id, topic_id: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        return self._give(commands.Move, stream, article_id=str(article_id), topic_id=topic_id)

    def rename(self, topic_id: str, headline: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        return self._give(commands.Rename, stream, topic_id=topic_id, headline=_label(headline))

    def close(self, topic_id: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        return self._give(commands.Close, stream, topic_id=topic_id)

    def retag(
        self,
        article_id: Id,
        tags: Iterable[str],
        *,
        previous: ArticleTagged | None = None,
        stream: str = DEFAULT_STREAM,
    ) -> list[Event]:
        """A pipeline keeps no tags, so an undo brings back those of `previous`, or none."""
        names = TagSpellings(settled=self._analyser.tag_names()).respell(map(str, _several(tags)))
        before = previous and Tagging(previous.tags, previous.keywords, previous.model)
        return self._give(
            commands.Retag, stream, article_id=str(article_id), tags=names, previous=before
        )

    def take_down(
        self, article_id: Id | None = None, *, url: str | None = None, stream: str | None = None
    ) -> list[Event]:
        """Remove an article and refuse it from now on, in every stream unless one is named."""
        return self._give(
            commands.TakeDown,
            stream or DEFAULT_STREAM,
            article_id=None if article_id is None else str(article_id),
            url=url,
            everywhere=stream is None,
        )

    def rename_storyline(
        self, parent_id: str, name: str, *, stream: str = DEFAULT_STREAM
    ) -> list[Event]:
        return self._give(commands.RenameStoryline, stream, parent_id=parent_id, name=_label(name))

    def merge_storylines(
        self, parent_id: str, into: str, *, stream: str = DEFAULT_STREAM
    ) -> list[Event]:
        return self._give(commands.MergeStorylines, stream, parent_id=parent_id, into=into)

    def join(self, topic_id: str, parent_id: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        """Put a topic in a storyline, or begin one with the topic whose id is `parent_id`."""
        return self._give(commands.Join, stream, topic_id=topic_id, parent_id=parent_id)

    def leave(self, topic_id: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        """Take a topic out of its storyline."""
        return self._give(commands.Leave, stream, topic_id=topic_id)

    def undo(self, command_id: str, *, stream: str = DEFAULT_STREAM) -> list[Event]:
        """Each event of a command has its `command_id`."""
        return self._give(commands.Undo, stream, command_id=command_id)

    def _analyse(self, record: InputRecord) -> Analysed:
        [analysed] = self._analyser.analyse([record])
        if isinstance(analysed, Rejection):
            raise RejectedError(analysed.cause, analysed.message)
        return analysed

    def _records(self) -> list[AnyRecord]:
        return sorted(self._detector.records(), key=lambda record: -record.size)

    def _give(
        self, kind: Callable[..., commands.AnyCommand], stream: str, **fields: object
    ) -> list[Event]:
        command = kind(id=uuid4().hex, stream=stream, actor="python", sent_at=time.time(), **fields)
        try:
            # What could not be stored must not reach the state, or no snapshot would succeed.
            checked = msgspec.msgpack.decode(msgspec.msgpack.encode(command), type=type(command))
        except (TypeError, ValueError, msgspec.ValidationError) as error:
            raise TdtstreamError(f"the command's arguments cannot be used: {error}") from None
        events = self._detector.process(checked)
        if isinstance(events[0], CommandRejected):
            raise CommandError(events[0])
        return events


def _several(values: Iterable[Any]) -> Iterable[Any]:
    """One string or dict is not taken for a list of its letters or keys."""
    return [values] if isinstance(values, str | int | dict) else values


def _label(name: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise TdtstreamError(f"a name must be some text, not {name!r}")
    return " ".join(name.split())
