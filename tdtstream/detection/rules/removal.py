"""Takes an article's text out of all that the detector will ever say, and keeps it out."""

import re
from collections.abc import Callable, Container
from functools import partial
from itertools import chain
from typing import Literal

from msgspec.structs import replace

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.bans import Ban, Bans, Entry, Impose
from tdtstream.detection.ledger.corrections import Moved, Renamed, Retagged
from tdtstream.detection.ledger.model import Article
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.rules import labels, lifecycle, storylines
from tdtstream.detection.rules.identity import address_hashes, hash_of
from tdtstream.detection.rules.turn import Turn, Turns
from tdtstream.records import events
from tdtstream.records.addresses import address_of
from tdtstream.records.analysed import Tagging
from tdtstream.records.commands import TakeDown

MAX_LISTED = 50
#: A name quotes much of a title if it has this share of the title's runs of four characters.
MUCH = 0.6


def may_be_served(ledger: Ledger, article_id: str) -> bool:
    """Whether consumers may hold an article, which they still do after the ledger forgets it."""
    found = ledger.find(article_id)
    if any(article.topic_id for article in found) or ledger.trace_of(article_id):
        return True
    return ledger.has_forgotten and not found


def remove(
    turn: Turn,
    article_id: str,
    cause: Literal["deleted", "takedown"],
    also: Container[str] = (),
    echo: bool = False,
) -> None:
    """`also` holds the articles that the same command removes."""
    ledger = turn.ledger
    placed = [article for article in ledger.find(article_id) if article.topic_id]
    topics = {article.topic_id: ledger.topics[article.topic_id] for article in placed}
    if (trace := ledger.trace_of(article_id)) and trace.topic_id in ledger.topics:
        topics[trace.topic_id] = ledger.topics[trace.topic_id]
    copies = [i for article in placed[:1] for i in _copies_of(ledger, article) if i not in also]
    turn.commit(changes.Withdraw(article_id))
    if not placed and article_id not in ledger.articles:
        turn.commit(changes.Admit(Article(article_id, None)))
    quotes = [partial(_share_quoted, article.headline) for article in placed]
    quoted_by = [i for quote in quotes for i in _erase_from_names(turn, quote)]
    if trace:
        # Only a hash is left of its title, which finds a name that is that title and no more.
        _erase_from_names(turn, trace.has_title)
    _erase_former_tags(turn, article_id)
    turn.emit(
        events.ArticleRemoved,
        {
            "article_id": article_id,
            "cause": cause,
            "topic_id": next((topic.id for topic in topics.values() if topic.live), None),
            "reprints": copies[:MAX_LISTED] or None,
            "quoted_by": quoted_by[:MAX_LISTED] or None,
            "echo": echo or None,
        },
    )
    for topic in topics.values():
        lifecycle.after_loss(turn, topic)


def remove_by_key(turns: Turns, key: str, answered: bool) -> None:
    """Act on a tombstone that names no stream. The first removal is its outcome, if it has none."""
    for state in turns:
        found = (*state.ledger.find(key), state.ledger.trace_of(key))
        if any(each and each.found_by_key and each.topic_id for each in found):
            remove(turns[state.ledger.stream], key, "deleted", echo=answered)
            answered = True


def take_down(turns: Turns, command: TakeDown) -> bool:
    """Ban an article by its id and all its addresses, and say whether anything was removed."""
    scope = None if command.everywhere else command.stream
    addresses = set(address_hashes(command.url and address_of(command.url), command.url))
    addresses.update(command.addresses)
    entries: list[Entry] = []
    doomed: dict[str, dict[str, None]] = {}
    if command.article_id:
        entries.append((command.stream, hash_of("id", command.article_id)))
    if command.article_id and command.stream in turns:
        doomed[command.stream] = {command.article_id: None}
        addresses |= _own_addresses(turns[command.stream].ledger, command.article_id)

    former_addresses: set[int] = set()
    for state in turns:
        stream = state.ledger.stream
        for article in _at(state.ledger, addresses) if scope in (None, stream) else ():
            banned_id = hash_of("id", article.id)
            if not turns.common.bans.find(stream, [banned_id]):
                doomed.setdefault(stream, {})[article.id] = None
            entries.append((stream, banned_id))
            former_addresses.update(article.addresses)

    entries += [(scope, address) for address in sorted(addresses | former_addresses)]
    turns.common.commit(Impose(Ban(command.id, command.sent_at, scope, entries)))
    for stream, article_ids in doomed.items():
        for article_id in article_ids:
            remove(turns[stream], article_id, "takedown", also=article_ids)
    return bool(doomed)


def with_banned_addresses(bans: Bans, command: TakeDown) -> TakeDown:
    """A takedown that has been carried out, for detectors that never knew its article."""
    entries = bans.by_command[command.id].entries
    return replace(command, addresses=tuple(value for scope, value in entries if scope is None))


def _at(ledger: Ledger, addresses: set[int]) -> list[Article]:
    articles = chain(ledger.articles.values(), ledger.lenders.values()) if addresses else ()
    return [article for article in articles if not addresses.isdisjoint(article.addresses)]


def _own_addresses(ledger: Ledger, article_id: str) -> set[int]:
    """Its addresses, but for any that other stories have too, as when a feed links to its home."""
    versions = ledger.find(article_id)
    own = {address for article in versions for address in article.addresses}
    topics = {"", *(article.topic_id for article in versions)}
    others = [article for article in _at(ledger, own) if article.topic_id not in topics]
    return own.difference(*(article.addresses for article in others))


def _copies_of(ledger: Ledger, article: Article) -> list[str]:
    original = ledger.articles.get(article.original or "", article)
    return [i for i in (original.id, *(original.reprints or ())) if i != article.id]


def _erase_from_names(turn: Turn, share_quoted: Callable[[str], float]) -> list[str]:
    """Drop every name that holds a title, and return the owners of those that quote much of it."""
    ledger, quoting = turn.ledger, []
    for topic in [ledger.topics[i] for i in sorted(ledger.named_topics)]:
        if (share := share_quoted(topic.headline)) == 1:
            labels.rename(turn, topic, None)
        elif share >= MUCH:
            quoting.append(topic.id)
    for storyline in [ledger.storylines[i] for i in sorted(ledger.named_storylines)]:
        if (share := share_quoted(storyline.name)) == 1:
            storylines.rename(turn, storyline, None)
        elif share >= MUCH:
            quoting.append(storyline.id)
    for correction in list(ledger.corrections.values()):
        match correction:
            case Renamed(name=str(name)) if share_quoted(name) >= MUCH:
                turn.commit(changes.Keep(replace(correction, name=None)))
            case Moved(former=former) if former and share_quoted(former.name or "") >= MUCH:
                turn.commit(changes.Keep(replace(correction, former=replace(former, name=None))))
    return quoting


def _erase_former_tags(turn: Turn, article_id: str) -> None:
    """They hold keywords from the text, which undoing a retag would publish again."""
    for correction in list(turn.ledger.corrections.values()):
        if isinstance(correction, Retagged) and correction.article_id == article_id:
            turn.commit(changes.Keep(replace(correction, previous=Tagging([], [], None))))


def _share_quoted(title: str, name: str) -> float:
    """It goes by characters, so it holds for any language, and ignores case and punctuation."""
    title, name = (re.sub(r"\W", "", text).casefold() for text in (title, name))
    runs = [title[start : start + 4] for start in range(max(len(title) - 3, 1))]
    return sum(run in name for run in runs) / len(runs) if title else 0.0
