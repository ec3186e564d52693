"""What makes a watch acceptable. Every way of adding one asks here."""

import re

from tdtstream.errors import TdtstreamError
from tdtstream.records.limits import MAX_WATCH_NAME_CHARACTERS
from tdtstream.watching.query import QueryError, parse_query

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class WatchError(TdtstreamError):
    """A watch cannot be added. The message says which, and why."""


def check_watch(name: str, query: str) -> None:
    """Raises `WatchError`."""
    check_name(name)
    if not query.isascii() and _SURROGATE.search(query):
        raise WatchError(f"watch {name!r}: the query is not valid Unicode")
    try:
        parse_query(query)
    except QueryError as error:
        raise WatchError(f"watch {name!r}: {error}") from None


def check_name(name: str) -> None:
    if not name.strip():
        raise WatchError("a watch needs a name")
    if len(name) > MAX_WATCH_NAME_CHARACTERS:
        limit = MAX_WATCH_NAME_CHARACTERS
        raise WatchError(f"watch {name[:30] + '…'!r}: a name may have {limit} characters at most")
    if name in (".", ".."):
        raise WatchError(f"watch {name!r}: such a name cannot be part of a URL")
    if not name.isprintable() and _UNPRINTABLE.search(name):
        raise WatchError(f"watch {name!r}: a name must be one line, with no control characters")
