"""Loads the kernels ahead of use, so that no rare event stalls a running stream.

That takes about 20 seconds the first time, when they are compiled, and then a tenth of a second.
"""

from tdtstream.detection.rules.measures import kinship, merging, ranking
from tdtstream.detection.signals import watches
from tdtstream.detection.signals.meaning import signal as meaning
from tdtstream.detection.signals.words.engine import image, layout
from tdtstream.detection.signals.words.engine.engine import Engine
from tdtstream.jit import bind


def warm_up(for_watches: bool = True, for_meanings: bool = True) -> None:
    if for_watches:
        watches.warm_up()
    if for_meanings:
        meaning.warm_up()
    memory = image.thaw(image.freeze(layout.new_memory()))
    bind(ranking.rank, memory)
    bind(ranking.evidence_for, memory)
    bind(kinship.closest_kin, memory)
    bind(merging.twins, memory)
    warm_up_engine()


def warm_up_engine() -> None:
    """The last and longest step of `warm_up`, which another process can take meanwhile."""
    Engine()
