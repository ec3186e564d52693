"""Builds the `Text` of each article from its words, the same way for every language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind, Text
from tdtstream.text.affixes import affixes_of
from tdtstream.text.capitals import NAME_LIKE, SHOUTED, UNCLEAR, WORD_LIKE, judge_capitals
from tdtstream.text.characters import Codes, Table, fold, to_text
from tdtstream.text.lexicon import ENDING, FIRST, LAST, NUMBER, ROLE, TERM, Entries
from tdtstream.text.limits import LONGEST_WORD, MAX_CHARACTERS, MAX_WORDS
from tdtstream.text.pages import Page
from tdtstream.text.scanning import SENTENCE_END, SENTENCE_HASH, START, Sentences, Spans

_NEWLINE = ord("\n")
_WORD, _NAME, _NUMBER = map(int, (TermKind.WORD, TermKind.NAME, TermKind.NUMBER))
#: A token's sort key has its article in the top bits, then its 32-bit term, then its own number.
_ARTICLE_SHIFT, _TERM_SHIFT = 48, 16
_TOKEN_MASK = (1 << _TERM_SHIFT) - 1
#: A word, its `ENDING` and a line break.
_LONGEST_LINE = LONGEST_WORD + 2

Indices = NDArray[np.int64]
Verdicts = NDArray[np.uint8]


class _Arrays(NamedTuple):
    """The arrays of `Text`, for all the articles of a page, one after another."""

    terms: NDArray[np.uint32]
    kinds: NDArray[np.uint8]
    spellings: Codes
    tokens: NDArray[np.uint16]
    sentence_ends: NDArray[np.uint16]
    sentence_hashes: NDArray[np.uint64]


class Assembler:
    """Keeps the arrays that its kernel fills, since returning new ones would take longer."""

    def __init__(self, table: Table) -> None:
        self._table = table
        # Room for the longest article. Memory is only taken up as far as it is written to.
        self._arrays = _Arrays(
            terms=np.empty(MAX_WORDS, np.uint32),
            kinds=np.empty(MAX_WORDS, np.uint8),
            spellings=np.empty(MAX_WORDS * _LONGEST_LINE, np.uint32),
            tokens=np.empty(MAX_WORDS, np.uint16),
            sentence_ends=np.empty(MAX_CHARACTERS, np.uint16),
            sentence_hashes=np.empty(MAX_CHARACTERS, np.uint64),
        )

    def assemble(
        self, page: Page, codes: Codes, spans: Spans, entries: Entries, sentences: Sentences
    ) -> list[Text]:
        """The page must be within `MAX_WORDS` and `MAX_CHARACTERS`."""
        words, verdicts = judge_capitals(codes, self._table, spans, entries, sentences)
        offsets = np.array(page.offsets, np.int64)
        starts, order = _sort_keys(offsets, spans, entries, words)
        order.sort()  # NumPy's sort is several times as fast as numba's, and needs no compiling.
        rows = _assemble(
            codes, self._table, offsets, starts, entries, words, verdicts, order, sentences,
            *self._arrays,
        ).tolist()  # fmt: skip
        return self._divide(page, rows, starts.data)

    def _divide(self, page: Page, rows: list[list[int]], starts: Sequence[int]) -> list[Text]:
        """Cut the filled arrays at the places that `_assemble` has returned."""
        term, character, _, token, sentence = rows[-1]
        filled = self._arrays
        terms, kinds = filled.terms[:term].tobytes(), filled.kinds[:term].tobytes()
        spellings, tokens = to_text(filled.spellings[:character]), filled.tokens[:token].tobytes()
        ends = filled.sentence_ends[:sentence].tobytes()
        hashes = filled.sentence_hashes[:sentence].tobytes()
        texts = []
        term = character = token = sentence = 0
        for article, offset, parts, row in zip(
            page.articles, page.offsets, page.parts, rows, strict=False
        ):
            term_end, character_end, body_start, token_end, sentence_end = row
            text = Text(
                page.language,
                terms[4 * term : 4 * term_end],
                kinds[term:term_end],
                spellings[character:character_end].removesuffix("\n"),
                tokens[2 * token : 2 * token_end],
                body_start - token,
                ends[2 * sentence : 2 * sentence_end],
                hashes[8 * sentence : 8 * sentence_end],
                affixes_of(article, parts, starts[token:body_start], offset) if parts else (),
            )
            texts.append(text)
            term, character, token, sentence = term_end, character_end, token_end, sentence_end
        return texts


@kernel
def _sort_keys(
    offsets: Indices, spans: Spans, entries: Entries, words: Indices
) -> tuple[Indices, Indices]:
    """Where each token starts in the page, and its sort key.

    Sorted, the keys put the tokens of each term of each article together, in reading order.
    """
    starts, keys = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    article = 0
    for token in range(len(words)):
        starts[token] = spans[words[token], START]
        while starts[token] >= offsets[article + 1]:
            article += 1
        term = np.int64(entries[words[token], TERM])
        keys[token] = article << _ARTICLE_SHIFT | term << _TERM_SHIFT | token
    return starts, keys


@kernel
def _assemble(
    codes: Codes,
    table: Table,
    offsets: Indices,
    starts: Indices,
    entries: Entries,
    words: Indices,
    verdicts: Verdicts,
    order: Indices,
    sentences: Sentences,
    terms: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    spellings: Codes,
    tokens: NDArray[np.uint16],
    sentence_ends: NDArray[np.uint16],
    sentence_hashes: NDArray[np.uint64],
) -> Indices:
    """Fill the last six arguments, which are `_Arrays`.

    Returns a row for each article: where its terms, spellings, title, tokens and sentences end.
    """
    rows = np.empty((len(offsets) - 1, 5), np.int64)
    term = character = token_end = sentence = kept = 0
    for article in range(len(rows)):
        title_end, end = _line_end(codes, offsets[article]), offsets[article + 1]
        first_term, first_token = term, token_end
        body_start = _count_before(starts, first_token, title_end)
        token_end = _count_before(starts, body_start, end)

        # `order[first : last + 1]` grows until it holds all the tokens of one term.
        first = first_token
        for last in range(first_token, token_end):
            tokens[order[last] & _TOKEN_MASK] = term - first_term
            if last + 1 < token_end and (order[last + 1] ^ order[last]) <= _TOKEN_MASK:
                continue
            is_name, example = _elect(order, first, last + 1, verdicts, body_start)
            entry, shouted = entries[words[example]], verdicts[example] == SHOUTED
            terms[term] = entry[TERM]
            kinds[term] = _NUMBER if entry[ROLE] == NUMBER else _NAME if is_name else _WORD
            character = _spell(codes, table, starts[example], entry, shouted, spellings, character)
            term, first = term + 1, last + 1

        token = first_token
        while sentence < len(sentences) and sentences[sentence, SENTENCE_END] < end:
            token = _count_before(starts, token, sentences[sentence, SENTENCE_END])
            if sentences[sentence, SENTENCE_END] > title_end:
                sentence_ends[kept] = token - first_token
                sentence_hashes[kept] = sentences[sentence, SENTENCE_HASH]
                kept += 1
            sentence += 1

        rows[article, 0], rows[article, 1], rows[article, 2] = term, character, body_start
        rows[article, 3], rows[article, 4] = token_end, kept
    return rows


@inlined
def _elect(
    order: Indices, first: int, last: int, verdicts: Verdicts, body_start: int
) -> tuple[bool, int]:
    """Whether most tokens of one term are written as a name, and the best one to spell it by.

    That is one which agrees with the majority, and from the body if possible, since titles are
    often in capitals.
    """
    lead = 0
    for at in range(first, last):
        verdict = verdicts[order[at] & _TOKEN_MASK]
        lead += (verdict == NAME_LIKE) - (verdict == WORD_LIKE)
    wanted = NAME_LIKE if lead > 0 else WORD_LIKE
    example, best = 0, -1
    for at in range(first, last):
        token = order[at] & _TOKEN_MASK
        merit = 4 * (verdicts[token] == wanted) + 2 * (verdicts[token] == UNCLEAR)
        merit += token >= body_start
        if merit > best:
            example, best = token, merit
    return lead > 0, example


@inlined
def _spell(
    codes: Codes,
    table: Table,
    start: int,
    entry: Entries,
    shouted: bool,
    spellings: Codes,
    length: int,
) -> int:
    """Add a line for the word at `start` to `spellings[:length]`, and return the new length."""
    for at in range(start + entry[FIRST], start + entry[LAST]):
        spellings[length] = fold(table, codes[at]) if shouted else codes[at]
        length += 1
    if entry[ENDING]:
        spellings[length] = entry[ENDING]
        length += 1
    spellings[length] = _NEWLINE
    return length + 1


@inlined
def _line_end(codes: Codes, at: int) -> int:
    while codes[at] != _NEWLINE:
        at += 1
    return at


@inlined
def _count_before(starts: Indices, at_least: int, position: int) -> int:
    """How many tokens start before `position`."""
    count = at_least
    while count < len(starts) and starts[count] < position:
        count += 1
    return count
