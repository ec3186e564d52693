"""Which remembered article a record is about. Feeds reuse ids, so its id alone may not say."""

from itertools import islice
from typing import Literal

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from tdtstream.detection.ledger.archive import Trace
from tdtstream.detection.ledger.model import Article
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.records.analysed import Analysed, Text

#: Terms are hashes in ascending order, so an article's first few are a fair sample of them.
SKETCH_TERMS = 16
#: Two texts are related if one has this share of the other's terms.
RELATED = 0.4
#: Among articles that are known to share one id, an edit must keep this share.
NEARLY_ALL = 0.85
#: An edit that changes all that an article could be looked up by is sought among this many.
RECENT_NAMESAKES = 32


def hash_of(kind: Literal["id", "url"], value: str) -> int:
    """Stands for an id or an address where the text itself must not be kept."""
    return xxh3_64_intdigest(f"{kind}\0{value}".encode())


def address_hashes(address: str | None, url: str | None) -> list[int]:
    """The URL as written counts too, since that is what state of format 1 has hashes of."""
    return [hash_of("url", form) for form in dict.fromkeys((address, url)) if form]


def addresses_of(record: Analysed) -> tuple[int, ...]:
    """What a new article has as its `addresses`."""
    address = record.address or record.url
    return (hash_of("url", address),) if address else ()


def sketch_of(text: Text) -> bytes:
    return text.terms[: 4 * SKETCH_TERMS]


def cause_of(ledger: Ledger, record: Analysed) -> str:
    """Text that tells this record from every other that the stream has had.

    The events of a record that may have come before must not repeat the ids that they had then,
    so its cause also holds its place in the stream.
    """
    if ledger.has_forgotten or record.id in ledger.articles:
        return f"{record.id}\0{record.fingerprint}\0{ledger.seq - ledger.watch_events}"
    return f"{record.id}\0{record.fingerprint}"


def resolve(ledger: Ledger, record: Analysed) -> Analysed:
    """The record under the id of the article that it is a version of, or else under a free id."""
    namesakes = ledger.namesakes.get(record.id, {})
    first = ledger.articles.get(record.id)
    if first is None and (trace := ledger.trace_of(record.id)):
        if is_version_of_forgotten(trace, record) or (record.deleted and not namesakes):
            return record
    elif not namesakes and (first is None or first.fingerprint == record.fingerprint):
        return record

    marks = (record.address or record.url, record.source, record.headline, record.fingerprint)
    own_ids = [
        f"{record.id}~{xxh3_64_hexdigest(str(mark).encode())[:12]}" for mark in marks if mark
    ]
    ids = dict.fromkeys([record.id, *own_ids, *islice(reversed(namesakes), RECENT_NAMESAKES)])
    known = [ledger.articles[i] for i in ids if i in ledger.articles]
    if record.deleted:
        versions = [each for each in known if _may_be_deleted(each, record, bool(namesakes))]
    else:
        id_is_trusted = not record.id_is_borrowed or any(has_moved(each, record) for each in known)
        versions = [
            each for each in known if _is_version(each, record, id_is_trusted, bool(namesakes))
        ]
    if versions:
        return replace(record, id=max(versions, key=lambda each: _likeness(each, record)).id)
    free = [i for i in own_ids if i not in ledger.articles]
    return replace(record, id=free[0] if free else own_ids[-1])


def is_version_of_forgotten(trace: Trace, record: Analysed) -> bool:
    """Its text is gone, so only its address, its title or an exact copy can show that."""
    if trace.has_text(record.fingerprint) or trace.has_title(record.headline):
        return True
    addresses = address_hashes(record.address, record.url)
    is_vouched_for = record.deleted or not record.id_is_borrowed or (trace.address and addresses)
    return bool(is_vouched_for) and trace.may_be_at(addresses)


def has_moved(old: Article, record: Analysed) -> bool:
    """Whether both have an address, and not the same one."""
    hashes = address_hashes(record.address, record.url)
    return bool(old.addresses and hashes) and old.addresses[0] not in hashes


def has_other_source(old: Article, record: Analysed) -> bool:
    return bool(old.source and record.source) and old.source != record.source


def overlap(old: Article, text: Text) -> float:
    """The share of the shorter text's terms that the longer has. With nothing to go by, it is 1."""
    sample = set(memoryview(old.sketch).cast("I"))
    terms = memoryview(text.terms).cast("I").tolist()
    if not sample or not terms:
        return 1.0
    shared = len(sample.intersection(terms))
    # The old text has been sampled up to here, so these are the new terms that could be found.
    limit = max(sample) if len(sample) == SKETCH_TERMS else 1 << 32
    comparable = sum(term <= limit for term in terms)
    return shared / min(len(sample), max(comparable, 3))


def _is_version(old: Article, record: Analysed, id_is_trusted: bool, id_is_reused: bool) -> bool:
    if has_moved(old, record):
        return not id_is_reused and overlap(old, record.text) >= RELATED
    has_same_address = bool(old.addresses and record.url)
    if id_is_trusted and (has_same_address or not has_other_source(old, record)):
        return True
    shared = overlap(old, record.text)
    if id_is_reused and old.headline != record.headline:
        return shared >= NEARLY_ALL and len(old.sketch) == 4 * SKETCH_TERMS
    return shared >= RELATED


def _may_be_deleted(old: Article, record: Analysed, id_is_reused: bool) -> bool:
    signs_of_another = has_moved(old, record) + has_other_source(old, record)
    return signs_of_another < (1 if id_is_reused else 2)


def _likeness(old: Article, record: Analysed) -> tuple[bool, bool, bool, float]:
    return (
        old.fingerprint == record.fingerprint,
        bool(old.addresses) and old.addresses[0] in address_hashes(record.address, record.url),
        bool(old.source) and old.source == record.source,
        overlap(old, record.text),
    )
