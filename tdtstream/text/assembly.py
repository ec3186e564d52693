"""Builds a `Text` from words and their entries, the same way for every language."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind, Text
from tdtstream.text.capitals import NAME_LIKE, SHOUTED, UNCLEAR, WORD_LIKE, judge_capitals
from tdtstream.text.characters import Codes, Table, fold, to_text
from tdtstream.text.lexicon import ENDING, FIRST, LAST, NUMBER, ROLE, TERM, Entries
from tdtstream.text.scanning import SENTENCE_END, SENTENCE_HASH, START, Sentences, Spans

_NEWLINE = ord("\n")
_WORD, _NAME, _NUMBER = map(int, (TermKind.WORD, TermKind.NAME, TermKind.NUMBER))
_WORD_BITS = 16

Indices = NDArray[np.int64]


def assemble(
    language: str,
    codes: Codes,
    table: Table,
    title_end: int,
    spans: Spans,
    entries: Entries,
    sentences: Sentences,
) -> Text:
    terms, kinds, spellings, tokens, title_tokens, sentence_ends, sentence_hashes = _assemble(
        codes, table, title_end, spans, entries, sentences
    )
    return Text(
        language,
        terms.tobytes(),
        kinds.tobytes(),
        to_text(spellings),
        tokens.tobytes(),
        title_tokens,
        sentence_ends.tobytes(),
        sentence_hashes.tobytes(),
    )


@kernel
def _assemble(
    codes: Codes, table: Table, title_end: int, spans: Spans, entries: Entries, sentences: Sentences
) -> tuple[
    NDArray[np.uint32],
    NDArray[np.uint8],
    Codes,
    NDArray[np.uint16],
    int,
    NDArray[np.uint16],
    NDArray[np.uint64],
]:
    words, verdicts = judge_capitals(codes, table, spans, entries, sentences)
    title_tokens = _count_before(spans, words, 0, title_end)

    # Sorted by term, then by token, so that each term's tokens lie together in reading order.
    order = np.empty(len(words), np.int64)
    for token, word in enumerate(words):
        order[token] = np.int64(entries[word, TERM]) << _WORD_BITS | token
    order.sort()

    terms = np.empty(len(words), np.uint32)
    kinds = np.empty(len(words), np.uint8)
    examples = np.empty(len(words), np.int64)
    tokens = np.empty(len(words), np.uint16)
    count = first = 0
    for last in range(len(order)):
        term = order[last] >> _WORD_BITS
        order[last] -= term << _WORD_BITS
        tokens[order[last]] = count
        if last + 1 == len(order) or order[last + 1] >> _WORD_BITS != term:
            is_name, example = _elect(order, first, last + 1, verdicts, title_tokens)
            is_number = entries[words[example], ROLE] == NUMBER
            terms[count] = term
            kinds[count] = _NUMBER if is_number else _NAME if is_name else _WORD
            examples[count] = example
            count += 1
            first = last + 1

    spellings = _spell(codes, table, spans, entries, words, verdicts, examples[:count])
    ends, hashes = _body_sentences(spans, words, sentences, title_end)
    return terms[:count], kinds[:count], spellings, tokens, title_tokens, ends, hashes


@inlined
def _elect(
    order: Indices, first: int, last: int, verdicts: NDArray[np.uint8], title_tokens: int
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
        merit += token >= title_tokens
        if merit > best:
            example, best = token, merit
    return lead > 0, example


@kernel
def _spell(
    codes: Codes,
    table: Table,
    spans: Spans,
    entries: Entries,
    words: Indices,
    verdicts: NDArray[np.uint8],
    examples: Indices,
) -> Codes:
    room = 0
    for token in examples:
        room += entries[words[token], LAST] + 2
    spellings = np.empty(room, np.uint32)
    length = 0
    for token in examples:
        word = words[token]
        start = spans[word, START]
        for at in range(start + entries[word, FIRST], start + entries[word, LAST]):
            spellings[length] = fold(table, codes[at]) if verdicts[token] == SHOUTED else codes[at]
            length += 1
        if entries[word, ENDING]:
            spellings[length] = entries[word, ENDING]
            length += 1
        spellings[length] = _NEWLINE
        length += 1
    return spellings[: max(length - 1, 0)]


@kernel
def _body_sentences(
    spans: Spans, words: Indices, sentences: Sentences, title_end: int
) -> tuple[NDArray[np.uint16], NDArray[np.uint64]]:
    ends = np.empty(len(sentences), np.uint16)
    hashes = np.empty(len(sentences), np.uint64)
    count = token = 0
    for sentence in range(len(sentences)):
        end = sentences[sentence, SENTENCE_END]
        token = _count_before(spans, words, token, end)
        if end > title_end:
            ends[count], hashes[count] = token, sentences[sentence, SENTENCE_HASH]
            count += 1
    return ends[:count], hashes[:count]


@inlined
def _count_before(spans: Spans, words: Indices, at_least: int, position: int) -> int:
    """How many tokens start before `position`."""
    count = at_least
    while count < len(words) and spans[words[count], START] < position:
        count += 1
    return count
