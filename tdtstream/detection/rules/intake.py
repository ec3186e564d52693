"""Gives each record its one outcome, as a removal, a resend, an edit or a new article."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.archive import Trace
from tdtstream.detection.ledger.bans import Ban, Impose
from tdtstream.detection.ledger.model import Article
from tdtstream.detection.rules import edits, identity, outcomes, placing, removal
from tdtstream.detection.rules.turn import Turn
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, TermKind, Text

_NUMBER = bytes([TermKind.NUMBER])


def handle(turn: Turn, record: Analysed, given_id: str | None) -> None:
    """`given_id` is the id that the record came with, if `identity.resolve` changed that."""
    old = turn.ledger.articles.get(record.id)
    if old:
        given_id = old.given_id
    if record.deleted and removal.may_be_served(turn.ledger, record.id):
        removal.remove(turn, record.id, "deleted")
    elif turn.common.bans.by_command and _is_banned(turn, record, old):
        _skip(turn, record, given_id, "taken_down")
    elif record.deleted:
        _skip(turn, record, given_id, "nothing_to_remove")
    elif not (old and old.topic_id) and (trace := turn.ledger.trace_of(record.id)):
        _take_again(turn, record, trace)
    elif old and old.topic_id and _is_unchanged(old, record):
        _skip(turn, record, given_id, "unchanged")
    elif not has_words(record.text):
        _skip(turn, record, given_id, "no_words")
        if record.tagging is not None and not (old and (old.topic_id or old.tagged_by_hand)):
            outcomes.tell_tags(turn, record.id, record.tagging)
    elif old and old.topic_id:
        edits.edit(turn, record, old)
    else:
        placing.place(turn, record, given_id)


def has_words(text: Text) -> bool:
    """Whether it has any term that is not a number."""
    return bool(text.kinds.strip(_NUMBER))


def _take_again(turn: Turn, record: Analysed, trace: Trace) -> None:
    if trace.has_text(record.fingerprint):
        _tell_skipped(turn, record, "unchanged")
    elif has_words(record.text):
        edits.edit_forgotten(turn, record, trace)
    else:
        _tell_skipped(turn, record, "no_words")


def _is_unchanged(old: Article, record: Analysed) -> bool:
    """A resend may leave out its address or its source."""
    return (
        old.fingerprint == record.fingerprint
        and record.source in (None, old.source)
        and (not record.url or (bool(old.addresses) and not identity.has_moved(old, record)))
    )


def _is_banned(turn: Turn, record: Analysed, old: Article | None) -> bool:
    addresses = identity.address_hashes(record.address, record.url)
    ban = turn.common.bans.find(turn.ledger.stream, [identity.hash_of("id", record.id), *addresses])
    if ban and old and identity.has_moved(old, record):
        # The article has turned up at a new address, where it could come again under a new id.
        more = Ban(ban.command_id, ban.sent_at, ban.scope, [(ban.scope, addresses[0])])
        turn.common.commit(Impose(more))
    return ban is not None


def _skip(turn: Turn, record: Analysed, given_id: str | None, reason: str) -> None:
    if record.id not in turn.ledger.articles:
        addresses = identity.addresses_of(record)
        turn.commit(
            changes.Admit(Article(record.id, record.published_at, addresses, given_id=given_id))
        )
    _tell_skipped(turn, record, reason)


def _tell_skipped(turn: Turn, record: Analysed, reason: str) -> None:
    fields = outcomes.describe(turn, record, record.published_at) | {"reason": reason}
    if reason == "taken_down" or record.deleted:
        fields |= {"title": "", "url": None, "source": None, "extra": None}
    turn.emit(events.ArticleSkipped, fields)
