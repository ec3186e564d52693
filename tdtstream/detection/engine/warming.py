"""Compiles every kernel ahead of need, so that no rare event stalls a running stream."""

from tdtstream.detection.engine.engine import Engine, Scoring
from tdtstream.records.analysed import Text

_ONE_WORD = Text("en", b"\1\0\0\0", b"\0", "word", b"\0\0", 1, b"", b"")


def warm_up() -> None:
    """Takes about half a minute the first time, and then under a second from numba's cache."""
    engine, scoring = Engine(), Scoring.of("default", 0.0, 0.0)
    reading = engine.read(_ONE_WORD, scoring)
    vector = reading.vector
    for slot in (0, 1):
        engine.open(slot, False)
        engine.seed(slot, vector)
    engine.watch(0)
    first, second = (engine.add(0, vector, b"", reading.passages, True, 0.0) for _ in range(2))
    engine.search(vector, 0.0, scoring)
    engine.search_again(first, scoring)
    engine.parts(_ONE_WORD, reading, [])
    engine.shared_words(_ONE_WORD, vector, 0)
    engine.central_words(0, reading.key_terms, reading.key_words)
    engine.centrality(first)
    engine.topic_cosine(0, 1)
    engine.is_one_story(first, 1, False)
    engine.breakaway(0, [first, second])
    engine.slot_of(first)
    engine.term_count()
    engine.calibrate(0.0)
    engine.redate(first, 0.0)
    engine.move(first, 1)
    engine.withdraw(first)
    engine.retire(second)
    engine.close(0)
    Engine.thaw(engine.freeze().image())
