"""Shows what would become of an article, and why."""

import math

from tdtstream.detection.choice import choose
from tdtstream.detection.engine import Match
from tdtstream.detection.policy import Policy
from tdtstream.detection.state.stream import StreamState
from tdtstream.records.analysed import Analysed
from tdtstream.records.reports import Candidate


def candidates(state: StreamState, article: Analysed, policy: Policy) -> list[Candidate]:
    language = state.language(article.text.lang)
    time = state.clock.believe(article.published_at, article.partition)
    reading = language.engine.read(article.text, time, policy.scoring)
    choice = choose(language, article, reading, policy.scoring)

    def describe(match: Match) -> Candidate:
        topic = language.topics[match.slot]
        return Candidate(
            topic_id=topic.id,
            headline=topic.headline,
            size=topic.size,
            score=round(choice.score if topic is choice.topic else match.score, 4),
            z=round(match.z, 2),
            shared_words=language.engine.shared_words(article.text, reading.vector, match.slot),
            chosen=topic is choice.topic,
        )

    exact = policy.scoring._replace(threshold=-math.inf)
    matches = [match for match in language.engine.search(reading.vector, time, exact) if match.z]
    if choice.topic and all(match.slot != choice.topic.slot for match in matches):
        matches.append(Match(choice.topic.live_slot, choice.score))
    return sorted(map(describe, matches), key=lambda candidate: not candidate.chosen)
