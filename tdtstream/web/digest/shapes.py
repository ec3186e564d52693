"""What a digest is asked with, and what it holds."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tdtstream.web.store.queries.answers import Shape, Time
from tdtstream.web.store.queries.selection import Moment, Selection

Format = Literal["json", "markdown", "atom"]


class DigestQuery(Selection):
    day: Annotated[date, Field(ge=date(1901, 1, 1), le=date(2499, 1, 1))] | None = None
    """A day in `input.timezone`. With no day and no times, the 24 hours to the latest article."""
    since: Moment | None = None
    """By default, 24 hours before `until`."""
    until: Moment | None = None
    limit: int = Field(10, ge=1, le=100)
    lang: Annotated[str, Field(max_length=35)] | None = None
    """The language to prefer, ahead of those in `Accept-Language`."""
    format: Format = "json"
    dashboard_links: bool = True
    """Whether an Atom feed links each story to its page on this viewer."""

    @model_validator(mode="after")
    def _names_one_period(self) -> Self:
        if self.day and (self.since or self.until):
            raise ValueError("give a day, or since and until, but not both")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        return self


class Link(Shape):
    article_id: str
    topic_id: str
    title: str
    url: str | None
    source: str | None
    lang: str | None
    published_at: Time


class StorylineName(Shape):
    parent_id: str
    name: str


class Story(Shape):
    """A storyline, or a topic that is in none, as it stood at the end of the period."""

    headline: str
    """The title of `lead`, or the name that a person gave its topic."""
    importance: float
    """From 0 to 1, in this period."""
    stream: str
    topic_id: str
    """The topic that led it in the period."""
    storyline: StorylineName | None
    is_new: bool
    """Whether it began in the period."""
    first_at: Time
    last_at: Time
    """The date of its last article in the period."""
    articles: int
    """In the period, reprints included."""
    earlier_articles: int
    """Before the period."""
    sources: int
    """How many outlets reported on it in the period, other than by a reprint."""
    lead: Link
    """The article that best says where it stands."""
    developments: list[Link]
    """What else is new in the period: up to four articles that each add something, in order."""


class Digest(Shape):
    since: Time
    until: Time
    """Both ends are in the period. They are null if no article has a date."""
    articles: int
    """In the period, in all its stories."""
    story_count: int
    stories: list[Story]
    """The most important first."""
