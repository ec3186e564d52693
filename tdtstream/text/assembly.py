"""Builds the `Text` of each article from its words, the same way for every language."""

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
_TOKEN_BITS = 16
_TOKEN_MASK = (1 << _TOKEN_BITS) - 1
#: A word, its `ENDING` and a line break.
_LONGEST_LINE = LONGEST_WORD + 2

Indices = NDArray[np.int64]


class Assembler:
    """Keeps the arrays that its kernel fills, since returning new ones would take longer."""

    def __init__(self, table: Table) -> None:
        self._table = table
        # Room for the longest article. Memory is only taken up as far as it is written to.
        self._arrays = (
            np.empty(MAX_WORDS, np.uint32),  # terms
            np.empty(MAX_WORDS, np.uint8),  # kinds
            np.empty(MAX_WORDS * _LONGEST_LINE, np.uint32),  # spellings
            np.empty(MAX_WORDS, np.uint16),  # tokens
            np.empty(MAX_WORDS, np.uint32),  # where each token starts
            np.empty(MAX_CHARACTERS, np.uint16),  # sentence ends
            np.empty(MAX_CHARACTERS, np.uint64),  # sentence hashes
        )
        # Quicker to slice than the arrays.
        self._views = [array.data for array in self._arrays]

    def assemble(
        self, page: Page, codes: Codes, spans: Spans, entries: Entries, sentences: Sentences
    ) -> list[Text]:
        """The page must be within `MAX_WORDS` and `MAX_CHARACTERS`."""
        terms, kinds, characters, tokens, starts, ends, hashes = self._views
        lengths = np.fromiter(map(len, page.articles), np.int64, len(page.articles))
        shares = _assemble(
            codes, self._table, lengths, spans, entries, sentences, *self._arrays
        ).tolist()
        spellings = to_text(characters[: shares[-1][1]])
        texts = []
        term = character = token = sentence = offset = 0
        for article, parts, share in zip(page.articles, page.parts, shares, strict=True):
            term_end, character_end, body_start, token_end, sentence_end = share
            text = Text(
                page.language,
                terms[term:term_end].tobytes(),
                kinds[term:term_end].tobytes(),
                spellings[character:character_end].removesuffix("\n"),
                tokens[token:token_end].tobytes(),
                body_start - token,
                ends[sentence:sentence_end].tobytes(),
                hashes[sentence:sentence_end].tobytes(),
                affixes_of(article, parts, starts[token:body_start], offset) if parts else (),
            )
            texts.append(text)
            offset += len(article)
            term, character, token, sentence = term_end, character_end, token_end, sentence_end
        return texts


@kernel
def _assemble(
    codes: Codes,
    table: Table,
    lengths: Indices,
    spans: Spans,
    entries: Entries,
    sentences: Sentences,
    terms: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    spellings: Codes,
    tokens: NDArray[np.uint16],
    starts: NDArray[np.uint32],
    sentence_ends: NDArray[np.uint16],
    sentence_hashes: NDArray[np.uint64],
) -> Indices:
    """Fill the last seven arrays with one article after another.

    Returns a row for each, with where its terms, spellings, title, tokens and sentences end.
    """
    words, verdicts = judge_capitals(codes, table, spans, entries, sentences)
    order = np.empty(len(words), np.int64)
    for token, word in enumerate(words):
        order[token] = np.int64(entries[word, TERM]) << _TOKEN_BITS | token
        starts[token] = spans[word, START]

    shares = np.empty((len(lengths), 5), np.int64)
    end = term = character = token_end = sentence = kept = 0
    for article, length in enumerate(lengths):
        title_end, end = _line_end(codes, end), end + length
        first_term, first_token = term, token_end
        body_start = _count_before(spans, words, first_token, title_end)
        token_end = _count_before(spans, words, body_start, end)

        # By term, then by token, so that each term's tokens lie together in reading order.
        order[first_token:token_end].sort()
        first = first_token
        for last in range(first_token, token_end):
            terms[term] = order[last] >> _TOKEN_BITS
            order[last] &= _TOKEN_MASK
            tokens[order[last]] = term - first_term
            if last + 1 < token_end and order[last + 1] >> _TOKEN_BITS == terms[term]:
                continue
            is_name, example = _elect(order, first, last + 1, verdicts, body_start)
            word, shouted = words[example], verdicts[example] == SHOUTED
            kinds[term] = _NUMBER if entries[word, ROLE] == NUMBER else _NAME if is_name else _WORD
            character = _spell(codes, table, spans, entries, word, shouted, spellings, character)
            term, first = term + 1, last + 1

        token = first_token
        while sentence < len(sentences) and sentences[sentence, SENTENCE_END] < end:
            token = _count_before(spans, words, token, sentences[sentence, SENTENCE_END])
            if sentences[sentence, SENTENCE_END] > title_end:
                sentence_ends[kept] = token - first_token
                sentence_hashes[kept] = sentences[sentence, SENTENCE_HASH]
                kept += 1
            sentence += 1

        for column, value in enumerate((term, character, body_start, token_end, kept)):
            shares[article, column] = value
    return shares


@inlined
def _elect(
    order: Indices, first: int, last: int, verdicts: NDArray[np.uint8], body_start: int
) -> tuple[bool, int]:
    """Whether the tokens of one term make it a name, and which of them spells it best."""
    lead = 0
    for at in range(first, last):
        lead += int(verdicts[order[at]] == NAME_LIKE) - int(verdicts[order[at]] == WORD_LIKE)
    wanted = NAME_LIKE if lead > 0 else WORD_LIKE
    example, best = 0, -1
    for at in range(first, last):
        token = order[at]
        merit = 4 * (verdicts[token] == wanted) + 2 * (verdicts[token] == UNCLEAR)
        merit += token >= body_start
        if merit > best:
            example, best = token, merit
    return lead > 0, example


@inlined
def _spell(
    codes: Codes,
    table: Table,
    spans: Spans,
    entries: Entries,
    word: int,
    shouted: bool,
    spellings: Codes,
    length: int,
) -> int:
    """Add a line for `word` to the first `length` of `spellings`, and return their new length."""
    start = spans[word, START]
    for at in range(start + entries[word, FIRST], start + entries[word, LAST]):
        spellings[length] = fold(table, codes[at]) if shouted else codes[at]
        length += 1
    if entries[word, ENDING]:
        spellings[length] = entries[word, ENDING]
        length += 1
    spellings[length] = _NEWLINE
    return length + 1


@inlined
def _line_end(codes: Codes, at: int) -> int:
    while codes[at] != _NEWLINE:
        at += 1
    return at


@inlined
def _count_before(spans: Spans, words: Indices, at_least: int, position: int) -> int:
    """How many tokens start before `position`."""
    count = at_least
    while count < len(words) and spans[words[count], START] < position:
        count += 1
    return count
