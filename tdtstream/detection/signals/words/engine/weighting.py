"""Turns an article's words into its vector, whose weights are then fixed."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.vectors import ENTRY, Vector, heaviest, totals
from tdtstream.detection.signals.words.engine.words import Words
from tdtstream.jit import kernel
from tdtstream.records.analysed import TermKind
from tdtstream.text.everyday_words import everyday_terms

TITLE_EMPHASIS, BODY_EMPHASIS = 2.0, 0.5
#: News puts what matters first: a word this far into the body has lost half its extra emphasis.
LEAD_TOKENS = 30.0
#: Rarity is judged as if this many articles had come before the first.
PRIOR_ARTICLES = 60.0
#: Everyday words start as if this many of those had held them. The stream's own counts take over.
EVERYDAY_HOLDERS = 25.0
#: Names and numbers tell one event from its look-alikes.
FACT_WEIGHT = 1.3

_WORD = int(TermKind.WORD)
_EVERYDAY = np.array([*everyday_terms(), 1 << 32], np.int64)


@kernel
def weigh(memory: Memory, words: Words, left_out: NDArray[np.bool_], limit: int) -> Vector:
    """A unit vector of the `limit` heaviest terms, without the sentences that are `left_out`."""
    emphasis, counts = np.zeros(len(words.terms)), np.zeros(len(words.terms), np.int64)
    for token in words.tokens[: words.title_tokens]:
        emphasis[token] += TITLE_EMPHASIS
        counts[token] += 1
    start, place = words.title_tokens, 0
    for i in range(len(words.sentence_ends)):
        end = int(words.sentence_ends[i])
        if not left_out[i]:
            for token in words.tokens[start:end]:
                emphasis[token] += BODY_EMPHASIS + LEAD_TOKENS / (LEAD_TOKENS + place)
                counts[token] += 1
                place += 1
        start = end
    return _unit_vector(memory, words, emphasis, counts, limit)


@kernel
def weigh_evenly(
    memory: Memory, words: Words, parts: NDArray[np.int64], part: int, limit: int
) -> Vector:
    """As `weigh`, for the sentences whose entry in `parts` is `part`, and with no emphasis."""
    emphasis, counts = np.zeros(len(words.terms)), np.zeros(len(words.terms), np.int64)
    start = words.title_tokens
    for i in range(len(words.sentence_ends)):
        end = int(words.sentence_ends[i])
        if parts[i] == part:
            for token in words.tokens[start:end]:
                emphasis[token] += 1
                counts[token] += 1
        start = end
    return _unit_vector(memory, words, emphasis, counts, limit)


@kernel
def _unit_vector(
    memory: Memory,
    words: Words,
    emphasis: NDArray[np.float64],
    counts: NDArray[np.int64],
    limit: int,
) -> Vector:
    terms, articles = memory.terms, memory.totals[0]["articles"]
    vector = np.empty(len(words.terms), ENTRY)
    head_start = EVERYDAY_HOLDERS * max(0.0, 1 - articles / PRIOR_ARTICLES)
    size = j = 0
    for i in range(len(words.terms)):
        if counts[i]:
            holders = min(terms[table.find(terms, words.terms[i] + 1)]["holders"], articles)
            while head_start and _EVERYDAY[j] < words.terms[i]:
                j += 1
            holders += head_start * (_EVERYDAY[j] == words.terms[i])
            rarity = math.log((articles + PRIOR_ARTICLES) / (holders + 0.5))
            entry = vector[size]
            entry["term"], entry["kind"] = words.terms[i], words.kinds[i]
            entry["count"], entry["articles"] = counts[i], 1
            entry["weight"] = (
                math.log(1 + emphasis[i])
                * rarity
                * (1.0 if words.kinds[i] == _WORD else FACT_WEIGHT)
            )
            size += 1
    vector = heaviest(vector[:size], limit)
    norm = totals(vector)[0]
    for i in range(len(vector)):
        vector[i]["weight"] /= norm
    return vector
