"""Turns an article's words into its vector, whose weights are then fixed."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import (
    ENTRY,
    IN_BODY,
    IN_LEAD,
    IN_TITLE,
    OPENS_TITLE,
    OVER_BODY,
    Vector,
    heaviest,
    totals,
)
from tdtstream.detection.signals.words.engine.words import SUBJECT_TOKENS, Words
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

TITLE_EMPHASIS, BODY_EMPHASIS = 2.5, 0.5
#: Past about this much emphasis, another use of a word adds less and less.
SATURATION = 2.0
#: News puts what matters first: a word this far into the body has lost half its extra emphasis.
LEAD_TOKENS = 30.0
#: Rarity is judged as if this many articles had come before the first.
PRIOR_ARTICLES = 60.0
#: Everyday words start as if this many of those had held them. The stream's own counts take over.
EVERYDAY_HOLDERS = 50.0
#: Names and numbers tell one event from its look-alikes.
FACT_WEIGHT = 1.3

#: How an article uses a term.
_USE = np.dtype([("emphasis", "<f8"), ("count", "<i4"), ("places", "<i4")])
_WORD = int(TermKind.WORD)


@kernel
def weigh(
    memory: Memory, words: Words, left_out: NDArray[np.bool_], fixed: int, limit: int
) -> Vector:
    """A unit vector of the `limit` heaviest terms, without the sentences that are `left_out`.

    The title's terms whose `TermKind` is under `fixed` count only if the body has them too.
    """
    uses = np.zeros(len(words.terms), _USE)
    start, place = words.title_tokens, 0
    # An article that was read whole kept fewer of its later words than this one can.
    is_whole = 4 * left_out.sum() < max(len(left_out), 1)
    for i in range(len(words.sentence_ends)):
        end = int(words.sentence_ends[i])
        if not left_out[i]:
            for token in words.tokens[start:end]:
                use = uses[token]
                use["emphasis"] += BODY_EMPHASIS + LEAD_TOKENS / (LEAD_TOKENS + place)
                use["count"] += 1
                use["places"] |= IN_BODY | IN_LEAD if place < LEAD_TOKENS else IN_BODY * is_whole
                place += 1
        start = end
    for place, token in enumerate(words.tokens[: words.title_tokens]):
        use = uses[token]
        if use["count"] or words.kinds[token] >= fixed:
            use["emphasis"] += TITLE_EMPHASIS
            use["count"] += 1
            use["places"] |= IN_TITLE | OPENS_TITLE * (place < SUBJECT_TOKENS)
            use["places"] |= OVER_BODY * (len(words.tokens) > words.title_tokens)
    return _unit_vector(memory, words, uses, limit)


@kernel
def weigh_evenly(
    memory: Memory, words: Words, parts: NDArray[np.int64], part: int, limit: int
) -> Vector:
    """As `weigh`, for the sentences whose entry in `parts` is `part`, and with no emphasis."""
    uses = np.zeros(len(words.terms), _USE)
    start = words.title_tokens
    for i in range(len(words.sentence_ends)):
        end = int(words.sentence_ends[i])
        if parts[i] == part:
            for token in words.tokens[start:end]:
                uses[token]["emphasis"] += 1
                uses[token]["count"] += 1
        start = end
    return _unit_vector(memory, words, uses, limit)


@inlined
def rarity(articles: float, holders: float) -> float:
    return math.sqrt(math.log((articles + PRIOR_ARTICLES) / (holders + 0.5)))


@kernel
def _unit_vector(memory: Memory, words: Words, uses: Rows, limit: int) -> Vector:
    terms, articles, everyday = memory.terms, memory.totals[0]["articles"], memory.everyday
    vector = np.empty(len(words.terms), ENTRY)
    head_start = EVERYDAY_HOLDERS * max(0.0, 1 - articles / PRIOR_ARTICLES)
    size = j = 0
    for i, term in enumerate(words.terms):
        if uses[i]["count"]:
            holders = min(terms[table.find(terms, term + 1)]["holders"], articles)
            while head_start and j < len(everyday) and everyday[j] <= term:
                holders += head_start * (everyday[j] == term)
                j += 1
            entry = vector[size]
            entry["term"], entry["kind"], entry["articles"] = term, words.kinds[i], 1
            entry["count"], entry["places"] = uses[i]["count"], uses[i]["places"]
            entry["weight"] = (
                math.log(1 + uses[i]["emphasis"] / SATURATION)
                * rarity(articles, holders)
                * (1.0 if words.kinds[i] == _WORD else FACT_WEIGHT)
            )
            size += 1
    vector = heaviest(vector[:size], limit)
    norm = totals(vector)[0]
    for i in range(len(vector)):
        vector[i]["weight"] /= norm
    return vector
