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


class Logged(Struct, frozen=True, array_like=True):
    """A line that a process logged, for the parent's handlers."""

    logger: str
    level: int
    message: str
    #: It was logged with ``extra={"once": True}``, so other workers need not repeat it.
    once: bool


class Reply(Struct, array_like=True):
    """A worker's answer to a batch."""

    batch: AnalysedBatch
    logs: list[Logged]


class WorkerError(TdtstreamError):
    """No worker process can be had."""
