"""What workers send back."""

from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import Rejection


class Encoded(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """An analysed article, as `records.wire` encodes it."""

    stream: str
    payload: bytes


class AnalysedBatch(Struct, array_like=True):
    #: One for each record, in order.
    results: list[Encoded | Rejection] = []
    tagging_seconds: float = 0.0
    #: How many tags each article got. Empty without a tagger.
    tag_counts: list[int] = []


class Reply(Struct, array_like=True):
    """A worker's answer to a batch."""

    batch: AnalysedBatch
    #: What it logged meanwhile, as logger, level and message, for the parent's handlers.
    logs: list[tuple[str, int, str]]


class WorkerError(TdtstreamError):
    """No worker process can be had."""
