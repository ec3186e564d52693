"""Shows what would become of an article, and why."""

import math

import numpy as np

from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.rules import linking
from tdtstream.detection.rules.choice import choose
from tdtstream.detection.rules.measures.ranking import Ranking, evidence_for, rank
from tdtstream.detection.rules.policy import Policy
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.state import StreamState
from tdtstream.records.analysed import Analysed
from tdtstream.records.reports import Candidate


def candidates(state: StreamState, record: Analysed, policy: Policy) -> list[Candidate]:
    text, language = record.text, state.words.language(record.text.lang)
    time = state.ledger.clock.believe(record.published_at, record.partition)
    choice = choose(state.ledger, language, policy, record, time)
    by_words = choice.topic
    links = linking.reconsider(state, policy, record, choice)
    engine, vector = language.engine, choice.reading.vector

    def describe(topic: Topic, score: float, z: float, evidence: dict[str, float]) -> Candidate:
        chosen = topic is choice.topic
        return Candidate(
            topic_id=topic.id,
            headline=topic.headline,
            size=topic.size,
            score=round(choice.score if chosen else score, 4),
            z=round(z, 2),
            shared_words=language.shared_words(text, choice.reading, topic),
            chosen=chosen,
            decided_by=(choice.decided_by if by_words else "meaning") if chosen else None,
            evidence=evidence,
        )

    def weighed_evidence(place: int) -> dict[str, float]:
        """What each piece adds to the score, or takes from it."""
        if policy.as_in_paper:
            return {}
        pieces = engine.lend(evidence_for)(vector, ranking.candidates, place)
        named = zip(pieces._fields, pieces, policy.scoring.weights, strict=True)
        return {name: round(piece * weight, 3) for name, piece, weight in named if weight}

    scoring_all = policy.scoring._replace(threshold=-math.inf)
    ranking = Ranking(*engine.lend(rank)(vector, time, -1, scoring_all))
    rows = np.frombuffer(ranking.candidates, CANDIDATE)[["slot", "score", "z"]].tolist()
    found = [
        describe(language.topics[slot], score, z, weighed_evidence(place))
        for place, (slot, score, z) in enumerate(rows)
        if z
    ]
    for link in links:
        worded = [each for each in found if each.topic_id == link.topic.id]
        if not worded or link.topic is choice.topic:
            found = [each for each in found if each not in worded]
            found.append(describe(link.topic, link.score, 0.0, link.evidence()))
    if choice.topic and not any(candidate.chosen for candidate in found):
        found.append(describe(choice.topic, choice.score, 0.0, {}))
    return sorted(found, key=lambda candidate: (not candidate.chosen, -candidate.score))
