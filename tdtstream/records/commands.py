"""A person's corrections. They reach the detector in order with the articles.

A command that cannot be carried out yields one ``command.rejected`` event. Every event that a
command causes carries its `id` and `actor`.
"""

from msgspec import Struct

from tdtstream.records.analysed import Meaning, Tagging, Text

#: For how long a command can be undone.
UNDO_DAYS = 7


class Command(Struct, frozen=True, kw_only=True, array_like=True):
    #: Unique, and chosen by the sender. The ids of the command's events derive from it.
    id: str
    stream: str
    actor: str
    #: Epoch seconds by the sender's clock. The time allowed for an undo is measured by it.
    sent_at: float = 0.0


class Follow(Command, frozen=True, kw_only=True, tag="follow"):
    """Open a topic that never expires and is never absorbed."""

    name: str
    #: Only release 0.1.0 sent these. They become a watch.
    keywords: Text | None = None
    examples: tuple[Text, ...] = ()
    #: Of each example, by which articles in other languages find the topic.
    meanings: tuple[Meaning | None, ...] = ()


class Move(Command, frozen=True, kw_only=True, tag="move"):
    article_id: str
    topic_id: str


class Retag(Command, frozen=True, kw_only=True, tag="retag"):
    article_id: str
    tags: tuple[str, ...]
    #: The tags that an undo brings back. The detector keeps none, so the sender says.
    previous: Tagging | None = None


class Merge(Command, frozen=True, kw_only=True, tag="merge"):
    topic_id: str
    into: str


class Split(Command, frozen=True, kw_only=True, tag="split"):
    """Move some of a topic's articles to a new topic."""

    topic_id: str
    article_ids: tuple[str, ...]


class Rename(Command, frozen=True, kw_only=True, tag="rename"):
    topic_id: str
    headline: str


class Close(Command, frozen=True, kw_only=True, tag="close"):
    topic_id: str


class TakeDown(Command, frozen=True, kw_only=True, tag="take_down"):
    """Remove an article, named by id, URL or both, and refuse it if it is sent again."""

    article_id: str | None = None
    url: str | None = None
    #: Its address is refused in every stream. An id only ever means one in `stream`.
    everywhere: bool = False
    #: Only in an echo: the hashes of the addresses that the answering detector banned.
    addresses: tuple[int, ...] = ()


class RenameStoryline(Command, frozen=True, kw_only=True, tag="rename_storyline"):
    parent_id: str
    name: str


class MergeStorylines(Command, frozen=True, kw_only=True, tag="merge_storylines"):
    parent_id: str
    into: str


class Join(Command, frozen=True, kw_only=True, tag="join"):
    """Put a topic in a storyline, or begin one with another topic."""

    topic_id: str
    #: The id of a storyline, or of a topic.
    parent_id: str


class Leave(Command, frozen=True, kw_only=True, tag="leave"):
    """Take a topic out of its storyline."""

    topic_id: str


class ChangeWatches(Command, frozen=True, kw_only=True, tag="change_watches"):
    """Add, replace and remove watches, in all streams. If one is refused, all are."""

    #: By name. ``None`` removes the watch, if there is one.
    queries: dict[str, str | None]


class Undo(Command, frozen=True, kw_only=True, tag="undo"):
    command_id: str


AnyCommand = (
    Follow
    | Move
    | Retag
    | Merge
    | Split
    | Rename
    | Close
    | TakeDown
    | RenameStoryline
    | MergeStorylines
    | Join
    | Leave
    | ChangeWatches
    | Undo
)
