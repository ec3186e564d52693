"""What the ledger keeps of a person's command, so that it can be undone.

None of these holds an article's text, which may have to be erased meanwhile.
"""

from msgspec import Struct

from tdtstream.records.analysed import Tagging


class Correction(Struct, array_like=True, gc=False):
    command_id: str
    sent_at: float


class FormerTopic(Struct, array_like=True, gc=False):
    """Enough of a topic to open it again."""

    lang: str
    #: ``None`` unless a person had named it.
    name: str | None
    parent_id: str
    confirmed: bool
    has_founded: bool = False
    adopted_by_hand: bool = False
    #: The article that gave it its headline.
    headline_from: str | None = None


class Moved(Correction, tag="moved"):
    """By a move or a merge."""

    article_ids: list[str]
    source: str
    into: str
    #: The source, if this was the end of it.
    former: FormerTopic | None


class SplitOff(Correction, tag="split_off"):
    topic_id: str
    source: str


class Renamed(Correction, tag="renamed"):
    topic_id: str
    #: The name before, or ``None`` if the topic had an article's headline.
    name: str | None


class Closed(Correction, tag="closed"):
    topic_id: str


class Retagged(Correction, tag="retagged"):
    article_id: str
    previous: Tagging
    was_tagged_by_hand: bool


AnyCorrection = Moved | SplitOff | Renamed | Closed | Retagged
