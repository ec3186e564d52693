"""Standing queries, and which of them an article matches.

`query` parses one, and `checking` accepts a watch. `matcher` holds them all: it files each term
under keys in an `index`, and looks up the keys of an article's `tokens` and terms there. Import
`matcher` only when there are watches, since it loads kernels.
"""

from tdtstream.watching.checking import WatchError, check_watch
from tdtstream.watching.query import QueryError, parse_query

__all__ = ["QueryError", "WatchError", "check_watch", "parse_query"]
