"""What clients send."""

import re
from typing import Annotated, Self
from uuid import uuid4

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from tdtstream.records.articles import DEFAULT_STREAM, Article
from tdtstream.web.store.queries.answers import Shape
from tdtstream.web.store.queries.selection import Name


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise ValueError("must be one line, with no tabs or control characters")
    return text


def _plain(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{8,64}", text):
        raise ValueError("must be 8 to 64 letters, digits, hyphens or underscores")
    return text


Label = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=500),
    AfterValidator(_one_line),
]
Language = Annotated[str, Field(min_length=1, max_length=35)]


class PastedArticle(Shape):
    """An article's words. Other keys are ignored."""

    title: str = Field("", max_length=10_000)
    text: str = Field("", max_length=1_000_000)
    lang: Language | None = None

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not (self.title.strip() or self.text.strip()):
            raise ValueError("an article needs a title or a text")
        return self

    def article(self, stream: str, source: str | None = None) -> Article:
        return Article(
            id="", stream=stream, title=self.title, text=self.text, lang=self.lang, source=source
        )


class DryRunArticle(PastedArticle):
    stream: Name = DEFAULT_STREAM
    source: Name | None = None


class Command(Shape):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    actor: Label = "api"
    """Who gives the command, for its events. The server takes this on trust."""
    command_id: Annotated[str, AfterValidator(_plain)] = Field(default_factory=lambda: uuid4().hex)
    """Choose a random one to make a retry safe: a command with a known id is not sent again."""


class Follow(Command):
    name: Label
    examples: list[PastedArticle] = Field([], max_length=20)
    lang: Language | None = None
    """The language of the topic. By default it is told from the examples."""
    stream: Label | None = None
    """Needed only if there are several."""
    new_stream: bool = False
    """Whether the stream may be one that has had no article yet."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_keywords(cls, given: object) -> object:
        if isinstance(given, dict) and given.pop("keywords", None):
            raise ValueError("to follow keywords, add a watch: POST /api/watches")
        return given

    @model_validator(mode="after")
    def _is_defined(self) -> Self:
        if not self.examples:
            raise ValueError("give an example article")
        return self


class Merge(Command):
    into: Name


class Join(Command):
    parent_id: Name
    """A storyline, or a topic to be in one with."""


class RenameStoryline(Command):
    name: Label


class Split(Command):
    article_ids: list[Name] = Field(min_length=1, max_length=5000)
    """The articles that leave for a new topic."""


class Rename(Command):
    headline: Label


class Move(Command):
    article_id: Name
    topic_id: Name


class Retag(Command):
    article_id: Name
    tags: list[Label] = Field(max_length=100)
    stream: Name | None = None
    """Needed only if several streams have this id."""


class TakeDown(Command):
    article_id: Name | None = None
    url: Name | None = None
    """Every article at this address goes, however its URL is spelt."""
    stream: Name | None = None
    """Limits the takedown to one stream. By default it holds in all, present and future."""
    everywhere: bool = False
    """Whether `stream` only says whose `article_id` this is, and sets no limit."""

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.article_id is None) == (self.url is None):
            raise ValueError("give either article_id or url")
        return self
