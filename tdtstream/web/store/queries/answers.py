"""What queries return. These are also the API's responses, and the source of its schema."""

import functools
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal, TypeVar, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter

from tdtstream.web.store.database import Database

#: Events give a time of 0, in 1970, until their stream has seen a date. Answers give null.
Time = Annotated[
    datetime | None, AfterValidator(lambda time: time if time and time.timestamp() else None)
]


def epoch_seconds(time: datetime | None) -> int:
    """A `Time` as the database has it."""
    return int(time.timestamp()) if time else 0


class Shape(BaseModel):
    # A request or an answer. Docstrings become the descriptions in the API's schema.
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Topic(Shape):
    """A topic's record, with what the viewer adds from its articles and events."""

    topic_id: str
    stream: str
    seq: int
    """The last event that it reflects."""
    headline: str
    headlines: dict[str, str]
    """A headline in each of its languages."""
    named: bool
    """Whether a person chose the headline."""
    importance: float
    """From 0 to 1: the most that it has reached."""
    size: int
    """Articles, reprints included."""
    state: Literal["live", "closed", "emptied"]
    lang: str | None
    """The language that it began in."""
    languages: list[str]
    keywords: list[str]
    tags: list[str]
    """The tags that at least a quarter of its articles have, largest share first."""
    sources: int
    """How many outlets have an article in it, other than a reprint or a roundup."""
    parent_id: str
    """Its storyline, if it is in one."""
    storyline: str | None
    """That storyline's name."""
    known_topic: str | None
    first_at: Time
    last_at: Time
    trending_at: Time
    confirmed: bool
    followed: bool
    archived: bool
    """Whether the detector has forgotten it, so that it has no record and takes no command."""


class TopicPage(Shape):
    topics: list[Topic]
    next: str | None
    """The `cursor` for the next page, if there is one."""


class TopicCount(Shape):
    count: int
    exact: bool
    """False if there are more: counting stops at 10,000."""


class TagShare(Shape):
    tag: str
    share: float


class Source(Shape):
    source: str
    articles: int


class Reprint(Shape):
    article_id: str
    title: str
    url: str | None
    source: str | None
    published_at: Time


class Article(Reprint):
    stream: str
    topic_id: str
    joined: str | None
    """`first_story`, `tracked`, `merge` for the first story of a topic that has become part of
    this one, or why it was moved here: `re-estimation`, `split`, `command`."""
    score: float | None
    shared_words: list[str]
    actor: str | None
    """Who moved it here, if a person did."""
    tags: list[TagShare]
    reprint_count: int
    reprints: list[Reprint]
    """The first 100, or with `whole` all of them."""


class ArticlePage(Shape):
    articles: list[Article]
    next: str | None


class Mention(Reprint):
    topic_id: str
    """The topic that holds the article."""
    share: float


class Milestone(Shape):
    at: Time
    kind: Literal[
        "followed", "confirmed", "trending", "absorbed", "split_from", "split_off",
        "moved_in", "moved_out", "removed", "regrouped", "relabelled", "closed", "reopened",
    ]  # fmt: skip
    cause: str | None
    actor: str | None
    other_id: str | None
    """The other topic in a merge, a split or a move. For `regrouped`, the new `parent_id`."""
    other_name: str | None
    """What that topic or storyline is called, unless it is gone."""
    articles: int | None
    """How many came or went."""
    article_id: str | None
    """The one that set off an alert or was removed, or one of those that came or went."""
    title: str | None
    url: str | None
    importance: float | None
    command_id: str | None
    can_undo: bool
    """Whether that command is of a kind that can be undone, and has not been."""
    undone_by: str | None


class Lane(Shape):
    topic: Topic
    counts: list[int]
    """Articles in each equal part of the time from `since` to `until`."""


class Timeline(Shape):
    since: Time
    until: Time
    lanes: list[Lane]


class TopicDetail(Topic):
    """Its lists are cut, and each has a count. `whole` gives all of each, except `related`."""

    source_names: list[str]
    """The first 100 of the outlets that `sources` counts."""
    top_sources: list[Source]
    """All that have an article in it, of whatever kind."""
    top_source_count: int
    tag_shares: list[TagShare]
    """Each tag's part of all the shares of the topic's articles."""
    tag_count: int
    milestones: list[Milestone]
    milestone_count: int
    related: list[Topic]
    """Other topics with the same parent, largest first. List them all by `parent_id`."""
    related_count: int
    mentions: list[Mention]
    """The latest articles of other topics that also cover this one, as a roundup does."""
    mention_count: int
    activity: list[int]
    """Articles in each equal part of the time from `first_at` to `last_at`."""


class Alert(Shape):
    at: Time
    topic: Topic
    importance: float | None
    article_id: str | None
    """The article that set it off."""
    title: str | None
    """Null once that has been removed."""
    url: str | None
    source: str | None


class AlertPage(Shape):
    alerts: list[Alert]
    count: int
    next: str | None


class Storyline(Shape):
    """A storyline's record."""

    parent_id: str
    stream: str
    seq: int
    name: str
    state: Literal["live", "closed"]
    size: int
    topic_count: int
    first_at: Time
    last_at: Time
    importance: float
    archived: bool
    """Whether the detector has forgotten it, so that it has no record and takes no command."""


class StorylineSummary(Storyline):
    topics: list[Topic]
    """The eight largest, largest first."""


class StorylinePage(Shape):
    storylines: list[StorylineSummary]
    count: int
    next: str | None


class StorylineDetail(Storyline):
    topics: list[Topic]
    """One page of them, in the order in which they began."""
    next: str | None
    stored_topics: int
    """On all the pages. Fewer than `topic_count` if some are past retention."""
    alerts: list[Alert]
    """Those of this page's topics, oldest first."""
    activity: list[int]
    """Articles in each equal part of the time from `first_at` to `last_at`."""


class Command(Shape):
    """One that was carried out."""

    command_id: str
    stream: str
    at: Time
    """On the stream's clock."""
    kind: Literal[
        "follow", "move", "retag", "merge", "split", "rename", "close", "take_down", "regroup",
        "rename_storyline", "merge_storylines", "undo",
    ]  # fmt: skip
    """`regroup` is a topic's joining or leaving a storyline."""
    actor: str | None
    topic_id: str | None
    headline: str | None
    """That of the topic that `topic_id` leads to now."""
    article_id: str | None
    can_undo: bool
    """Whether it is of a kind that can be undone, and has not been. It may yet be too late."""
    undone_by: str | None


class CommandPage(Shape):
    commands: list[Command]
    count: int
    next: str | None


class Copy(Shape):
    article_id: str
    source: str | None
    url: str | None


class Quotation(Shape):
    kind: Literal["topic", "storyline"]
    id: str
    name: str


class Removal(Shape):
    stream: str
    article_id: str
    reprints: list[Copy]
    """Articles with the same text, which stay until they are taken down too."""
    quoted_by: list[Quotation]
    """Names, given by people, that still quote much of its title."""


class Family(Shape):
    parent_id: str
    topic_count: int
    size: int
    topics: list[Topic]
    """The 30 largest, largest first."""


class Families(Shape):
    parents: list[Family]


class Stream(Shape):
    name: str
    clock: Time
    live_topics: int
    articles: int


class Filters(Shape):
    streams: list[Stream]
    tags: list[str]


class Totals(Shape):
    clock: Time
    """The latest of the streams' clocks."""
    live_topics: int
    articles: int


class Correction(Shape):
    stream: str
    article_id: str
    tags: list[str]
    actor: str | None


S = TypeVar("S", bound=Shape)


def select(database: Database, shape: type[S], sql: str, values: Mapping[str, object]) -> list[S]:
    """Run a query whose columns are named after the fields of `shape`."""
    adapter, columns, lists = _reader(shape)
    rows: list[S] = adapter.validate_json(database.rows(columns, sql, values, lists))
    return rows


@functools.cache
def _reader(shape: type[S]) -> tuple[TypeAdapter[list[S]], list[str], set[str]]:
    fields = shape.model_fields
    lists = {name for name, field in fields.items() if get_origin(field.annotation) in (list, dict)}
    return TypeAdapter(list[shape]), list(fields), lists  # type: ignore[valid-type]
