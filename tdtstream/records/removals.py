"""The lasting note of a removal, by which a viewer that missed the event still erases the article.

Notes are kept for ever, so they hold a hash of the id. An id may be the article's URL.
"""

import msgspec
from msgspec import Struct
from xxhash import xxh3_128_hexdigest


class RemovalNote(Struct, frozen=True, gc=False):
    stream: str
    #: That of the ``article.removed`` event.
    seq: int
    id_hash: str


def hash_id(article_id: str) -> str:
    # The viewer stores a NUL as U+FFFD, and must get the same hash from what it stored.
    return xxh3_128_hexdigest(article_id.replace("\0", "\ufffd").encode())


encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(RemovalNote).decode
