"""What goes out. Each event is one flat JSON object, told apart by its ``type``."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tdtstream.records.analysed import Tag

Cause = Literal["re-estimation", "split", "command"]


class Event(Struct, kw_only=True, tag_field="type", omit_defaults=True, gc=False):
    #: Unique, and the same whenever the same input is processed.
    id: str
    #: The stream that it belongs to, which is also its key in Kafka.
    stream: str
    #: Counts the stream's events from 1, without gaps.
    seq: int
    #: The stream's clock, which follows the articles' dates. 1970 until a date has been seen.
    time: datetime
    #: The command that caused this event, if one did.
    command_id: str | None = None
    #: Who gave that command.
    actor: str | None = None
    #: True if its cause is an article that is over a week behind the clock, as in a backfill.
    late: bool = False

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class TopicEvent(Event, kw_only=True):
    #: Never changes, and is never used for another topic.
    topic_id: str
    #: The title of the topic's most representative article, or the name that a person gave it.
    headline: str
    #: How many articles the topic holds after this event, reprints included.
    size: int


class TopicShare(Struct, frozen=True, gc=False):
    topic_id: str
    share: float


class Placement(TopicEvent, kw_only=True):
    """The outcome of an article that was just read and is now in a topic."""

    #: The id that the article came with, or else its record's key, its URL or a hash of it.
    article_id: str
    #: Without markup. Empty if it has none.
    title: str
    #: The article's address.
    url: str | None
    #: The outlet that published it.
    source: str | None
    #: The language that it was analysed in.
    lang: str
    #: Its own date, or the stream's clock if that is missing or in the future.
    published_at: datetime
    #: For an article with no title, the opening words that stand for it in headlines.
    opening: str | None = None
    #: The id that it came with, if an unrelated article had that. `article_id` is then a new one.
    given_id: str | None = None
    #: The input fields named by ``input.pass_through``.
    extra: dict[str, Any] | None = None
    #: For an article on several stories, its share in each of them, largest first.
    shares: list[TopicShare] | None = None


class TopicNew(Placement, kw_only=True, tag="topic.new"):
    """A first story."""

    #: How well the closest live topic fitted: under the threshold, and 0 if there was none.
    score: float
    #: Up to five distinct words that say what it is about.
    keywords: list[str]
    #: The id of its storyline. A topic that is in none has an id that no storyline has.
    parent_id: str


class TopicTracked(Placement, kw_only=True, tag="topic.tracked"):
    """An article joins a topic."""

    #: How well it fits: from 0 to 1 for the default measure, a z-score for the paper's.
    score: float
    #: The words that did most to link the article to the topic.
    shared_words: list[str]
    #: For a reprint, the id of the original.
    duplicate_of: str | None = None


class ArticleUpdated(Placement, kw_only=True, tag="article.updated"):
    """A known id came with new content, which replaces the old."""


class ArticleSkipped(Event, kw_only=True, tag="article.skipped"):
    """A record that changes nothing."""

    article_id: str
    #: Why nothing changed.
    reason: Literal["no_words", "unchanged", "nothing_to_remove", "taken_down"]
    title: str
    url: str | None
    source: str | None
    lang: str
    published_at: datetime
    extra: dict[str, Any] | None = None


class ArticleRemoved(Event, kw_only=True, tag="article.removed"):
    """An article is withdrawn. Consumers should erase its text."""

    article_id: str
    #: What brought this about.
    cause: Literal["deleted", "takedown"]
    #: The live topic that it left, if any.
    topic_id: str | None = None
    #: Up to 50 articles with the same text, which stay unless they are removed too.
    reprints: list[str] | None = None
    #: Topics and storylines whose names, given by a person, still quote much of its title.
    quoted_by: list[str] | None = None
    #: True if this follows from a tombstone that has its outcome in another stream.
    echo: bool | None = None


class ArticleReassigned(TopicEvent, kw_only=True, tag="article.reassigned"):
    """An article moves to another topic."""

    article_id: str
    #: The topic that the article, or this topic's articles, came from.
    from_topic_id: str
    cause: Cause


class ArticleTagged(Event, kw_only=True, tag="article.tagged"):
    """An article's subjects, which replace any that it had."""

    article_id: str
    #: Each with its `tag`, its `share` of the article's words, and a `confidence`.
    tags: list[Tag]
    keywords: list[str]
    #: The model that made the tags. Null if a person did, or the language has no model.
    model: str | None


class ArticleMatched(Event, kw_only=True, tag="article.matched"):
    """Watches match an article. It follows the article's outcome, and its tags if it has any."""

    article_id: str
    #: The topic that the outcome named.
    topic_id: str
    #: The names of all the watches that match, sorted.
    watches: list[str]
    #: For a reprint, the id of the original.
    duplicate_of: str | None = None
    #: The article was edited, and these matches replace those of its earlier version.
    edited: bool = False
    #: These names add to the previous event's. One event holds up to 150,000 characters of names.
    continued: bool = False


class TopicConfirmed(TopicEvent, kw_only=True, tag="topic.confirmed"):
    """A topic has enough independent reports. Sent once."""

    #: Up to 20 of the outlets behind it.
    sources: list[str]


class TopicTrending(TopicEvent, kw_only=True, tag="topic.trending"):
    """The alert: a topic, or its storyline, has a burst of reports that is rare in this stream."""

    #: The article that set it off, whose outcome comes before it.
    article_id: str
    #: That article's title, or else its opening words.
    title: str
    url: str | None
    #: From 0 to 1. A story reaches 0.4 about once in 100 articles, and 0.6 once in 1,000.
    importance: float
    parent_id: str
    sources: list[str]


class TopicFollowed(TopicEvent, kw_only=True, tag="topic.followed"):
    """A person opened a topic from examples. It starts empty."""

    lang: str
    keywords: list[str]


class TopicMerged(TopicEvent, kw_only=True, tag="topic.merged"):
    """This topic is gone, and its articles now belong to another."""

    #: The surviving topic.
    into: str
    cause: Cause


class TopicSplit(TopicEvent, kw_only=True, tag="topic.split"):
    """This topic is new, and the reassignments that follow fill it."""

    from_topic_id: str
    cause: Cause
    lang: str
    keywords: list[str]
    parent_id: str


class TopicUpdated(TopicEvent, kw_only=True, tag="topic.updated"):
    """A topic's headline, keywords or storyline changed, or it lost articles. It may be closed."""

    keywords: list[str]
    parent_id: str
    #: The `published_at` of its earliest article. Absent if none has a date.
    first_at: datetime | None = None
    #: The `published_at` of its latest article.
    last_at: datetime | None = None
    #: Its headline in each language. Absent unless it has several.
    headlines: dict[str, str] | None = None


class TopicClosed(TopicEvent, kw_only=True, tag="topic.closed"):
    """A topic takes no more articles, unless a person undoes the command that closed it."""

    cause: Literal["quiet", "evicted", "emptied", "command"]


class TopicReopened(TopicEvent, kw_only=True, tag="topic.reopened"):
    """An undo brings back a closed or merged topic. Reassignments may follow to fill it."""

    lang: str
    keywords: list[str]
    parent_id: str
    #: Whether ``topic.confirmed`` has been sent for it.
    confirmed: bool


class StorylineUpdated(Event, kw_only=True, tag="storyline.updated"):
    """A storyline has begun, or its name or its topics changed."""

    #: The storyline's id, which its topics have as their `parent_id`.
    parent_id: str
    #: What a person would call it.
    name: str
    #: How many articles its topics hold. At 0 the storyline is gone.
    size: int


class StorylineMerged(Event, kw_only=True, tag="storyline.merged"):
    """This storyline is gone, and its topics now belong to another."""

    #: The storyline's id, which its topics had as their `parent_id`.
    parent_id: str
    #: The surviving storyline.
    into: str


class ArticleBlocked(Event, kw_only=True, tag="article.blocked"):
    """A takedown named a URL that no remembered article has. Any that comes will be skipped."""


class WatchAdded(Event, kw_only=True, tag="watch.added"):
    """Watches are added, or get new queries. They hold in all streams, but only one says so."""

    #: The query of each, by its name.
    queries: dict[str, str]


class WatchRemoved(Event, kw_only=True, tag="watch.removed"):
    """Watches end, in all streams."""

    #: Their names.
    watches: list[str]


class CommandUndone(Event, kw_only=True, tag="command.undone"):
    """An earlier command is undone. The events that follow say what that changes."""

    #: The id of the earlier command.
    undone: str


class CommandRejected(Event, kw_only=True, tag="command.rejected"):
    """A command could not be carried out, and changed nothing."""

    #: What was wrong, in a sentence.
    reason: str


AnyEvent = (
    TopicNew
    | TopicTracked
    | ArticleUpdated
    | ArticleSkipped
    | ArticleRemoved
    | ArticleBlocked
    | ArticleReassigned
    | ArticleTagged
    | ArticleMatched
    | TopicConfirmed
    | TopicTrending
    | TopicFollowed
    | TopicMerged
    | TopicSplit
    | TopicUpdated
    | TopicClosed
    | TopicReopened
    | StorylineUpdated
    | StorylineMerged
    | WatchAdded
    | WatchRemoved
    | CommandUndone
    | CommandRejected
)

_encoder = msgspec.json.Encoder()
_decoder: msgspec.json.Decoder[AnyEvent] = msgspec.json.Decoder(AnyEvent)

encode = _encoder.encode
encode_lines = _encoder.encode_lines
decode = _decoder.decode
