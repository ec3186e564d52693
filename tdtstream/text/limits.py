"""How long an article and its words may be."""

from tdtstream.errors import RejectedError

#: Stop words count too. `Text` indexes its tokens with 16 bits.
MAX_WORDS = 65_000
MAX_CHARACTERS = 1_000_000
#: Anything longer is a key, a hash or an accident, and is dropped.
LONGEST_WORD = 64


def check_words(count: int) -> None:
    if count > MAX_WORDS:
        raise RejectedError("too_long", f"the article has more than {MAX_WORDS:,} words")


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise RejectedError("too_long", f"the article has more than {MAX_CHARACTERS:,} characters")
