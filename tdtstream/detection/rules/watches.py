"""Adds and removes watches, and tells which of them an article matches."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from tdtstream.detection.ledger.model import Article
from tdtstream.detection.ledger.watches import Unwatch, Watch
from tdtstream.detection.rules.refusal import RefusedError
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.state import CommonState
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, Text
from tdtstream.records.commands import ChangeWatches
from tdtstream.records.limits import MAX_ALL_QUERY_CHARACTERS, MAX_WATCHES
from tdtstream.watching import WatchError, check_watch, follows

#: The most names in one event. However long they are, it then fits in a Kafka record...
_NAMES_THAT_FIT = 500
#: ...and so does any number with no more characters than this, quotes and commas included.
_CHARACTERS_THAT_FIT = 150_000


def change(common: CommonState, queries: Mapping[str, str | None]) -> None:
    """Add or replace each watch, or remove it if it has no query.

    Raises `WatchError`, and then changes nothing.
    """
    held = common.watches.by_name
    number, characters = len(held), common.watches.characters
    for name, query in queries.items():
        if query is not None:
            check_watch(name, query)
        number += (query is not None) - (name in held)
        characters += len(query or "") - (len(held[name].query) if name in held else 0)
    if number > max(MAX_WATCHES, len(held)):
        raise WatchError(f"there may be {MAX_WATCHES:,} watches at most, and these make {number:,}")
    if characters > max(MAX_ALL_QUERY_CHARACTERS, common.watches.characters):
        raise WatchError(f"all queries together may have {MAX_ALL_QUERY_CHARACTERS:,} characters")

    for name, query in queries.items():
        old = held.get(name)
        if query is None:
            common.commit(Unwatch(name))
        elif old is None or old.query != query:
            common.commit(Watch(name, query, old.former_topic if old else None))


def obey(turn: Turn, command: ChangeWatches) -> None:
    _change_and_tell(turn, command.queries)


def overhear(common: CommonState, command: ChangeWatches) -> None:
    # The detector that answers refuses it too, and says why.
    with suppress(WatchError):
        change(common, command.queries)


def watch_keywords(turn: Turn, name: str, keywords: Text) -> None:
    """Carry out a keyword follow that release 0.1.0 sent."""
    stream, terms = turn.ledger.stream, memoryview(keywords.terms).cast("I").tolist()
    query = follows.query_for(terms, keywords.words(), keywords.lang, stream)
    _change_and_tell(turn, {follows.name_for(name, stream, turn.common.watches.by_name): query})


def _change_and_tell(turn: Turn, queries: Mapping[str, str | None]) -> None:
    if not queries:
        raise RefusedError("no watch is named")
    try:
        change(turn.common, queries)
    except WatchError as error:
        raise RefusedError(str(error)) from None
    if added := {name: query for name, query in queries.items() if query is not None}:
        _emit(turn, events.WatchAdded, {"queries": added})
    if removed := [name for name in queries if name not in added]:
        _emit(turn, events.WatchRemoved, {"watches": removed})


def tell_matches(
    turn: Turn, record: Analysed, article: Article, topic_id: str, edited: bool
) -> None:
    names = turn.common.matches.match(record)
    if not names:
        return
    for part, some in enumerate(_in_parts(names) if len(names) > _NAMES_THAT_FIT else (names,)):
        fields = {
            "article_id": record.id,
            "topic_id": topic_id,
            "watches": some,
            "duplicate_of": article.original,
            "edited": edited,
            "continued": part > 0,
        }
        event = _emit(turn, events.ArticleMatched, fields)
        if part:
            event.id = turn.new_id(f"matched\0{part}")


def _emit(turn: Turn, kind: type[events.Event], fields: dict[str, Any]) -> events.Event:
    turn.ledger.watch_events += 1
    return turn.emit(kind, fields)


def _in_parts(names: list[str]) -> Iterator[list[str]]:
    start = characters = 0
    for index, name in enumerate(names):
        characters += len(name) + 3
        if characters > _CHARACTERS_THAT_FIT:
            yield names[start:index]
            start, characters = index, len(name) + 3
    yield names[start:]
