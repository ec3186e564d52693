"""Divides an article that may cover several stories, by PDMM over the topics closest to it."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import passages, table
from tdtstream.detection.signals.words.engine.candidates import propose, shortlist
from tdtstream.detection.signals.words.engine.layout import NO_ARTICLE, Memory
from tdtstream.detection.signals.words.engine.sieves import dot, weights_in
from tdtstream.detection.signals.words.engine.structure import topic_cosine
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector, seek, top, totals
from tdtstream.detection.signals.words.engine.weighting import weigh_evenly
from tdtstream.detection.signals.words.engine.words import Words
from tdtstream.jit import inlined, kernel
from tdtstream.mixture import fit_shares

#: An article is worth dividing if a second topic gets this cosine, and this share of its cosine,
#: from terms that the first lacks, and has sentences of its own.
SECOND_COSINE, SECOND_SHARE = 0.13, 0.75
#: Such a sentence gives it this cosine, over and above this many times what it gives the first.
OWN_COSINE, OWN_FACTOR = 0.05, 3.0
#: It is also worth dividing if this share of it is sentences from other topics.
QUOTED_SHARE = 0.15
#: The article as a whole has at least this cosine with each of its stories.
MIN_COSINE = 0.1
#: Of two topics that are closer than this to each other, only one can be among its stories.
RELATED = 0.15
MAX_PARTS = 6
#: A sentence belongs to the story that explains most of it, if that is this share of its tokens.
SENTENCE_SHARE = 0.25
#: A story's sentences have at least this many terms, and are this share of the article.
MIN_TERMS, MIN_SHARE = 8, 0.1
#: The paragraphs of one story have names in common. Those of two have a cosine under this.
MAX_OVERLAP = 0.1
#: PDMM's prior on the shares.
ALPHA = 1.0

#: What each term of an article's vector adds to its cosine with a topic.
Gains = NDArray[np.float32]


@kernel
def may_be_roundup(memory: Memory, words: Words, vector: Vector, candidates: Rows) -> bool:
    """A quick test for signs of a story besides the closest of `candidates`."""
    first, in_first = -1, np.zeros(0, np.float32)
    for candidate in candidates:
        if candidate["cosine"] > SECOND_COSINE:
            slot = candidate["slot"]
            gains = weights_in(memory.profiles[slot], vector)
            for i in range(len(vector)):
                gains[i] *= vector[i]["weight"] / memory.topics[slot]["norm"]
            if first < 0:
                first, in_first = slot, gains
            elif _is_apart(gains, in_first) and _has_own_sentences(words, vector, gains, in_first):
                return True
    return passages.tokens_quoted(memory, words, first) > QUOTED_SHARE * len(words.tokens)


@inlined
def _is_apart(in_second: Gains, in_first: Gains) -> bool:
    """Whether a second topic's cosine comes from terms that the first lacks."""
    cosine = beyond = 0.0
    for i in range(len(in_second)):
        cosine += in_second[i]
        beyond += in_second[i] * (in_first[i] == 0)
    return beyond > max(SECOND_COSINE, SECOND_SHARE * cosine)


@kernel
def _has_own_sentences(words: Words, vector: Vector, in_second: Gains, in_first: Gains) -> bool:
    """Whether enough of the article is sentences that are far closer to the second topic."""
    leaning, word = np.zeros(len(words.terms)), 0
    for i in range(len(vector)):
        while words.terms[word] != vector[i]["term"]:
            word += 1
        leaning[word] = in_second[i] - OWN_FACTOR * in_first[i]
    own, start = 0, words.title_tokens
    for i in range(len(words.sentence_ends)):
        end, lead = int(words.sentence_ends[i]), 0.0
        for position in range(start, end):
            lead += leaning[words.tokens[position]]
        own += (end - start) * (lead > OWN_COSINE)
        start = end
    return own >= max(MIN_TERMS, MIN_SHARE * len(words.tokens))


@kernel
def divide(memory: Memory, words: Words, limit: int) -> list[tuple[Vector, float]]:
    """The vector and PDMM's γ of each group of sentences that has a story of its own."""
    parts = [(memory.nothing, 0.0) for _ in range(0)]
    owners = np.full(len(words.sentence_ends), -1)
    slots = _unrelated_topics(memory, weigh_evenly(memory, words, owners, -1, MAX_PARTS * limit))
    if len(slots) > 1:
        gamma = _assign_sentences(memory, words, slots, owners)
        for k in top(gamma, len(gamma)):
            vector = weigh_evenly(memory, words, owners, k, limit)
            apart = len(vector) >= MIN_TERMS and totals(vector)[1] >= MIN_SHARE * len(words.tokens)
            for other, _ in parts:
                apart = apart and dot(vector, other) < MAX_OVERLAP
            if apart:
                parts.append((vector, gamma[k]))
    return parts


@kernel
def _assign_sentences(
    memory: Memory, words: Words, slots: NDArray[np.int64], owners: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Set `owners` to the position in `slots` of each sentence's story, and return PDMM's γ."""
    counts = np.zeros(len(words.terms))
    for token in words.tokens:
        counts[token] += 1
    likelihoods = _likelihoods(memory, words, slots)
    gamma = fit_shares(likelihoods, counts, ALPHA)

    start = words.title_tokens
    for i in range(len(owners)):
        end = int(words.sentence_ends[i])
        explained = np.zeros(len(slots))
        for token in words.tokens[start:end]:
            total = 0.0
            for k in range(len(gamma)):
                total += gamma[k] * likelihoods[token, k]
            for k in range(len(slots)):
                explained[k] += gamma[k] * likelihoods[token, k] / total
        for k in top(explained, 1):
            if explained[k] >= SENTENCE_SHARE * (end - start):
                owners[i] = k
        start = end
    return gamma[: len(slots)]


@kernel
def _unrelated_topics(memory: Memory, vector: Vector) -> NDArray[np.int64]:
    """The closest topics, without any that is like a closer one."""
    candidates = propose(memory, shortlist(memory, vector), vector, 0.0, NO_ARTICLE)
    cosines = np.empty(len(candidates))
    for i in range(len(candidates)):
        cosines[i] = candidates[i]["cosine"]
    kept, size = np.empty(len(candidates), np.int64), 0
    for i in top(cosines, len(cosines)):
        slot, apart = candidates[i]["slot"], cosines[i] >= MIN_COSINE and size < MAX_PARTS
        for other in kept[:size]:
            apart = apart and topic_cosine(memory, slot, other) < RELATED
        kept[size] = slot
        size += apart
    return kept[:size]


@kernel
def _likelihoods(memory: Memory, words: Words, slots: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each term's probability in each topic, and last in the stream, which explains the rest."""
    likelihoods = np.zeros((len(words.terms), len(slots) + 1))
    terms, stream_tokens = memory.terms, memory.totals[0]["tokens"]
    for word in range(len(words.terms)):
        holders = terms[table.find(terms, words.terms[word] + 1)]["holders"]
        likelihoods[word, -1] = (holders + 0.5) / (stream_tokens + 1)
    for k in range(len(slots)):
        profile, topic_tokens = memory.profiles[slots[k]], memory.topics[slots[k]]["tokens"]
        at = 0
        for word in range(len(words.terms)):
            at, shared = seek(profile, at, words.terms[word])
            if shared:
                likelihoods[word, k] = profile[at]["count"] / topic_tokens
    return likelihoods
