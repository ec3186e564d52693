"""How articles are recognised again, and what the ids of their events derive from."""

from typing import Literal

from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from tdtstream.detection.state.stream import StreamState
from tdtstream.records.analysed import Analysed

_ID_LENGTH = 24


def make_id(origin: str) -> str:
    return xxh3_128_hexdigest(origin.encode())[:_ID_LENGTH]


def cause_of(state: StreamState, article: Analysed) -> str:
    """Text that tells this record from every other that the stream has had.

    A record that has been, or may have been, seen before also takes its place in the stream,
    since its events must not repeat the ids that it gave rise to then.
    """
    forgotten = state.forgotten_until
    if article.id in state.members or (
        forgotten is not None and (article.published_at or 0.0) <= forgotten
    ):
        return f"{article.id}\0{article.fingerprint}\0{state.seq}"
    if forgotten is not None:
        # It may be a forgotten one under a later date, as every resend of an undated record is.
        return f"{article.id}\0{article.fingerprint}\0@{article.published_at}"
    return f"{article.id}\0{article.fingerprint}"


def ban_hash(kind: Literal["id", "url"], value: str | None) -> int:
    """Stands for an id or URL in the list of takedowns, which must not keep the text itself."""
    return xxh3_64_intdigest(f"{kind}\0{value}".encode()) if value else 0
