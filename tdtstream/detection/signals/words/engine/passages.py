"""Sentences that have been seen before, which mark an article as a reprint or as boilerplate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import (
    WITHDRAWN,
    Memory,
    age_of,
    is_live,
    place_of,
    slot_of,
)
from tdtstream.detection.signals.words.engine.ring import vector_of
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector, locate
from tdtstream.detection.signals.words.engine.words import SUBJECT_TOKENS, Words
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

#: A sentence in this many different articles is stock wording, and says nothing about copying.
STOCK = 2
MAX_COUNTED = 255
#: The table of passages is the engine's largest, so it is kept dense.
LOAD = 0.57
#: The body's first tokens are a passage too, which finds copies cut off in their first sentence.
OPENING = 6
#: Tokens at the start of a body that may be an outlet's own dateline.
DATELINE = 3
#: A copy has at least this many tokens, and this share of its body, from the original.
MIN_COPIED, MIN_COPIED_SHARE = 4, 0.6
#: A body of fewer tokens may be a form that only its title fills in, like a dividend notice.
SUBSTANTIAL = 20

#: A title that comes back this many seconds later, over a body about something else, is a column's.
COLUMN_INTERVAL = 6 * 3600.0
#: A shorter body may be a teaser, which often says nothing that its title does.
COLUMN_TOKENS = 10
#: What a column's title has that is fixed: its ordinary words, or its names too. A term is fixed if
#: its `TermKind` is lower.
NOTHING_FIXED, WORDS_FIXED, NAMES_FIXED = (
    int(TermKind.WORD),
    int(TermKind.NAME),
    int(TermKind.NUMBER),
)

#: Where the keys that follow those of the sentences stand, from the end.
_WORDS_KEY, _NAMES_KEY, _OPENING_KEY = -1, -2, -3
_WORD, _NUMBER = int(TermKind.WORD), int(TermKind.NUMBER)


@kernel
def keys_of(words: Words) -> NDArray[np.int64]:
    """A key for each sentence of the body, one for its opening, and two for the title.

    A lone title stands for the opening. A key that there is no use for is 0.
    """
    keys = np.zeros(len(words.sentence_ends) - _OPENING_KEY, np.int64)
    for i in range(len(words.sentence_ends)):
        keys[i] = _key(words.sentence_hashes[i])
    start, end = words.title_tokens, min(words.title_tokens + OPENING, len(words.tokens))
    keys[_OPENING_KEY] = _key(_hash(words, 0 if start == end else start, end, _NUMBER + 1))
    if len(words.tokens) - start >= COLUMN_TOKENS:
        plain, named = _hash(words, 0, start, WORDS_FIXED), _hash(words, 0, start, NAMES_FIXED)
        keys[_WORDS_KEY] = _key(plain ^ 2) if plain else 0
        keys[_NAMES_KEY] = _key(named ^ 4) if named != plain else 0
    return keys


@inlined
def _hash(words: Words, start: int, end: int, kinds: int) -> int:
    """Of the tokens in a range whose `TermKind` is under `kinds`."""
    digest = 0
    for token in words.tokens[start:end]:
        if words.kinds[token] < kinds:
            digest = (digest + words.terms[token]) * 0x2545F4914F6CDD1D
            digest ^= digest >> 32
    return digest


@inlined
def _key(digest: int) -> int:
    return (digest >> 1) | (1 << 62)


class Passage(NamedTuple):
    #: The ordinals of the first and last articles that held it, and how many have. That may be 0.
    first: int
    last: int
    articles: int


@inlined
def _look_up(passages: Rows, key: int, next_ordinal: int) -> Passage:
    return _expand(passages[table.find(passages, key)], next_ordinal)


@inlined
def _expand(row: np.void, next_ordinal: int) -> Passage:
    if row["key"] == 0:
        return Passage(-1, -1, 0)
    first, last = age_of(row["first"], next_ordinal), age_of(row["last"], next_ordinal)
    return Passage(next_ordinal - first, next_ordinal - last, row["articles"] & MAX_COUNTED)


@kernel
def record(memory: Memory, keys: NDArray[np.int64], ordinal: int) -> None:
    if table.is_crowded(memory.passages, memory.passage_count + len(keys), LOAD):
        _drop_unused(memory)
        memory.passages, memory.passage_count = table.build(memory.passages, len(keys), LOAD)
    passages = memory.passages
    for key in keys:
        if key == 0:
            continue
        row = passages[table.find(passages, key)]
        passage = _expand(row, memory.next_ordinal)
        memory.passage_count += passage.articles == 0
        if _is_spent(memory, passage):
            row["key"], row["first"], row["articles"] = key, ordinal, 1
        elif passage.last != ordinal and slot_of(memory, passage.last) != WITHDRAWN:
            row["articles"] = min(passage.articles + 1, MAX_COUNTED)
        row["last"] = ordinal


@kernel
def forget_stock(memory: Memory, lifetime: int) -> None:
    """Stock wording lapses once `lifetime` articles have not used it, and the last has gone."""
    for row in memory.passages:
        if row["articles"] >= STOCK:
            last = _expand(row, memory.next_ordinal).last
            if memory.next_ordinal - last > lifetime and slot_of(memory, last) < 0:
                row["first"], row["articles"] = row["last"], 1


@kernel
def _drop_unused(memory: Memory) -> None:
    """Blank the rows that can never matter again. The table must be built again afterwards."""
    for row in memory.passages:
        if is_unused(memory, row):
            row["key"] = 0


@kernel
def is_unused(memory: Memory, row: np.void) -> bool:
    passage = _expand(row, memory.next_ordinal)
    return passage.articles < STOCK and slot_of(memory, passage.last) < 0


@kernel
def _is_spent(memory: Memory, passage: Passage) -> bool:
    """Whether no article has held it, or the only one is in no live topic."""
    return passage.articles == 0 or (passage.articles < STOCK and not is_live(memory, passage.last))


@kernel
def repeated(memory: Memory, keys: NDArray[np.int64], own: int) -> NDArray[np.bool_]:
    """Which sentences another article has used. `own` is the article that this one replaces."""
    passages, seen = memory.passages, np.zeros(len(keys) + _OPENING_KEY, np.bool_)
    for i in range(len(seen)):
        passage = _look_up(passages, keys[i], memory.next_ordinal)
        seen[i] = passage.first != own and not _is_spent(memory, passage)
    return seen


@kernel
def tokens_quoted(memory: Memory, words: Words, own_slot: int) -> int:
    """How many of an article's tokens are in sentences that belong to other topics."""
    passages, quoted, start = memory.passages, 0, words.title_tokens
    for i in range(len(words.sentence_ends)):
        end = int(words.sentence_ends[i])
        passage = _look_up(passages, _key(words.sentence_hashes[i]), memory.next_ordinal)
        if 0 < passage.articles < STOCK:
            slot = slot_of(memory, passage.last)
            quoted += (end - start) * (slot >= 0 and slot != own_slot)
        start = end
    return quoted


@kernel
def fixed_in_title(
    memory: Memory,
    words: Words,
    keys: NDArray[np.int64],
    left_out: NDArray[np.bool_],
    own: int,
    time: float,
) -> int:
    """How much of the title is a column's, such as "Your morning briefing", whatever is in it."""
    if _came_before(memory, keys[_NAMES_KEY], own, time):
        fixed = NAMES_FIXED
    elif _came_before(memory, keys[_WORDS_KEY], own, time):
        fixed = WORDS_FIXED
    else:
        return NOTHING_FIXED
    in_body, start = np.zeros(len(words.terms), np.bool_), words.title_tokens
    for i in range(len(left_out)):
        for token in words.tokens[start : words.sentence_ends[i]]:
            in_body[token] |= not left_out[i]
        start = int(words.sentence_ends[i])
    lead = 0
    for token in words.tokens[: words.title_tokens]:
        if words.kinds[token] < fixed:
            lead += 1 if in_body[token] else -1
    return fixed if lead < 0 else NOTHING_FIXED


@kernel
def _came_before(memory: Memory, key: int, own: int, time: float) -> bool:
    """Whether another article had this key, and not just now. An undated stream's `time` is 0."""
    passage = _look_up(memory.passages, key, memory.next_ordinal)
    if passage.first == own or _is_spent(memory, passage):
        return False
    if time == 0 or passage.first < memory.oldest:
        return True
    then = memory.articles[place_of(memory, passage.first)]["time"]
    return bool(abs(time - then) >= COLUMN_INTERVAL)


@kernel
def is_self_contained(words: Words) -> bool:
    """Whether the body alone tells which story this is, as a cookie notice or a form does not."""
    if words.title_tokens == 0:
        return True
    in_body = np.zeros(len(words.terms), np.bool_)
    for token in words.tokens[words.title_tokens :]:
        in_body[token] = True
    echoed = 0
    for token in words.tokens[: words.title_tokens]:
        echoed += in_body[token]
    substantial = len(words.tokens) - words.title_tokens >= SUBSTANTIAL
    return substantial and echoed >= 0.3 * words.title_tokens


@kernel
def find_original(memory: Memory, words: Words, keys: NDArray[np.int64]) -> int:
    """The ordinal of the live article that this article copies, or -1."""
    ordinal = _likeliest_source(memory, keys[: _OPENING_KEY + 1])
    if ordinal < 0:
        return -1
    original = vector_of(memory, ordinal)
    title_known = 0
    for token in words.tokens[: words.title_tokens]:
        title_known += locate(original, words.terms[token]) >= 0
    if words.title_tokens == len(words.tokens):
        return ordinal if title_known == words.title_tokens >= MIN_COPIED else -1
    if title_known < words.title_tokens and _has_other_subject(words, original):
        return -1
    copied = _copied_tokens(memory, words, keys, ordinal, original)
    if title_known >= 0.75 * words.title_tokens:
        return ordinal if copied >= MIN_COPIED else -1
    # Under another headline, the copied part alone has to show that this is the same story.
    article = memory.articles[place_of(memory, ordinal)]
    enough = copied >= max(MIN_COPIED, min(SUBSTANTIAL, MIN_COPIED_SHARE * article["tokens"]))
    return ordinal if enough and (article["self_contained"] or is_self_contained(words)) else -1


@kernel
def _has_other_subject(words: Words, original: Vector) -> bool:
    """Whether a short notice opens its title with another word in place of the original's."""
    if len(words.tokens) - words.title_tokens >= SUBSTANTIAL:
        return False
    opens_anew = False
    for token in words.tokens[: min(words.title_tokens, SUBJECT_TOKENS)]:
        opens_anew |= locate(original, words.terms[token]) < 0
    kept = 0
    for term in words.terms:
        kept += locate(original, term) >= 0
    return opens_anew and kept < len(original)


@kernel
def _likeliest_source(memory: Memory, keys: NDArray[np.int64]) -> int:
    """The live article that holds most of these passages, of a few that hold any."""
    passages = memory.passages
    holders, votes = np.full(8, -1), np.zeros(8)
    best = 0
    for key in keys:
        passage = _look_up(passages, key, memory.next_ordinal)
        for end in range(min(passage.articles, 2)):
            ordinal = passage.last if end else passage.first
            if not is_live(memory, ordinal):
                continue
            i = 0
            while i < len(holders) - 1 and holders[i] != ordinal and holders[i] >= 0:
                i += 1
            if holders[i] != ordinal:
                holders[i], votes[i] = ordinal, 0.0
            votes[i] += 1 / passage.articles
            if votes[i] > votes[best]:
                best = i
    return int(holders[best])


@kernel
def _copied_tokens(
    memory: Memory, words: Words, keys: NDArray[np.int64], ordinal: int, original: Vector
) -> int:
    """How much of the body is the original's, or 0 unless that is all of it but its ends.

    New words among the copied sentences, and above all new names and numbers, mean a different
    article written to the same template. After them they may just be an outlet's own footer.
    """
    passages = memory.passages
    copied = foreign = changed = pending_words = pending_facts = pending_numbers = 0
    start, reworded = words.title_tokens, False
    for i in range(len(words.sentence_ends)):
        end = int(words.sentence_ends[i])
        passage = _look_up(passages, keys[i], memory.next_ordinal)
        held = passage.first == ordinal or passage.last == ordinal
        novel, facts, numbers, in_title = _novelty(words, original, start, 0 if held else end)
        if passage.articles >= STOCK + held:
            pending_facts += numbers
        elif in_title or (held and pending_facts):
            return 0
        elif held or (novel == pending_words == pending_facts == 0 and not reworded):
            # One sentence may have been cut short or touched up. More make a rewrite.
            reworded |= not held and end > start
            copied += end - start
            changed += pending_words
            pending_words = 0
        else:
            foreign += end - start
            pending_words += novel
            pending_facts += facts
            pending_numbers += numbers
        start = end
    if pending_numbers and copied < 2 * SUBSTANTIAL:
        return 0
    enough = copied >= MIN_COPIED_SHARE * (copied + foreign) and changed <= 0.05 * copied
    return copied if enough else 0


@inlined
def _novelty(words: Words, original: Vector, start: int, end: int) -> tuple[int, int, int, bool]:
    """Of the tokens that the original lacks: all, names and numbers, numbers, and any in title."""
    novel = facts = numbers = 0
    in_title = False
    for position in range(start, end):
        token = words.tokens[position]
        kind = words.kinds[token]
        if locate(original, words.terms[token]) >= 0:
            continue
        for other in words.tokens[: words.title_tokens]:
            in_title |= other == token
        dateline = position < words.title_tokens + DATELINE and kind != _NUMBER
        cut_word = position == end - 1 and start > words.title_tokens and kind == _WORD
        if not (cut_word or (dateline and len(words.tokens) >= 2 * SUBSTANTIAL)):
            novel += 1
            facts += kind != _WORD
            numbers += kind == _NUMBER
    return novel, facts, numbers, in_title
