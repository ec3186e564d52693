"""Compiles every kernel ahead of need, so that no rare event stalls a running stream."""

from tdtstream.detection.engine.engine import Engine
from tdtstream.records.analysed import Text

_ONE_WORD = Text("en", b"\1\0\0\0", b"\0", "word", b"\0\0", 1, b"", b"")


def warm_up() -> None:
    """Takes about half a minute the first time, and then under a second from numba's cache."""
    engine = Engine()
    reading = engine.read(_ONE_WORD)
    vector = reading.vector.tobytes()
    engine.open(0, (vector,))
    engine.open(1, ())
    engine.watch(0)
    first, second = (engine.add(0, vector, reading.passages, True, 0.0) for _ in range(2))
    engine.search(reading.vector, 0.0, "default")
    engine.search_again(first, "default")
    engine.calibrate(0.0, True)
    engine.telling_terms(_ONE_WORD, reading.vector)
    engine.central_terms(0, _ONE_WORD.terms)
    engine.centrality(first)
    engine.slot_of(first)
    engine.term_count()
    engine.redate(first, 0.0)
    engine.move(first, 1)
    engine.withdraw(first)
    engine.retire(second)
    engine.close(0)
    Engine.thaw(engine.freeze().image())
