"""The whole state of some streams as bytes, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import cramjam
import msgspec
from msgspec import Raw, Struct

from tdtstream.detection.engine import Engine, Image
from tdtstream.detection.state.bursts import UsualHeat
from tdtstream.detection.state.clock import Clock
from tdtstream.detection.state.idle import IdleQueue
from tdtstream.detection.state.language import Language
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.state.stream import StreamState
from tdtstream.detection.storage import envelope


class _Ledger(Struct):
    """A stream's state, apart from its engines."""

    seq: int
    count: int
    clock: Clock
    usual_heat: UsualHeat
    topics: list[Topic]
    idle_lone: list[str]
    idle_grown: list[str]
    members: list[Member]
    forgotten_until: float | None
    banned: list[int]


class _Stream(Struct):
    name: str
    ledger: Raw
    engines: dict[str, Image]


class FrozenState:
    """A copy that later changes do not reach."""

    def __init__(self, states: Iterable[StreamState]) -> None:
        self._streams = [
            (
                state.name,
                Raw(msgspec.msgpack.encode(_ledger(state))),
                {lang: language.engine.freeze() for lang, language in state.languages.items()},
            )
            for state in states
        ]

    def encode(self) -> bytes:
        """The slow part, which may run in another thread while the detector goes on."""
        streams = [
            _Stream(name, ledger, {lang: memory.image() for lang, memory in memories.items()})
            for name, ledger, memories in self._streams
        ]
        body = cramjam.lz4.compress(msgspec.msgpack.encode(streams), level=1)
        return envelope.seal("snapshot", memoryview(body))


def read(data: bytes, keep: Callable[[str], bool]) -> list[StreamState]:
    body = cramjam.lz4.decompress(envelope.unseal("snapshot", data))
    streams = msgspec.msgpack.decode(memoryview(body), type=list[_Stream])
    return [_restore(stream) for stream in streams if keep(stream.name)]


def _ledger(state: StreamState) -> _Ledger:
    return _Ledger(
        seq=state.seq,
        count=state.count,
        clock=state.clock,
        usual_heat=state.usual_heat,
        topics=list(state.topics.values()),
        idle_lone=list(state.idle.lone),
        idle_grown=list(state.idle.grown),
        members=list(state.members.values()),
        forgotten_until=state.forgotten_until,
        banned=sorted(state.banned),
    )


def _restore(stream: _Stream) -> StreamState:
    ledger = msgspec.msgpack.decode(stream.ledger, type=_Ledger)
    state = StreamState(stream.name)
    state.seq, state.count = ledger.seq, ledger.count
    state.clock, state.usual_heat = ledger.clock, ledger.usual_heat
    state.forgotten_until, state.banned = ledger.forgotten_until, set(ledger.banned)
    state.topics = {topic.id: topic for topic in ledger.topics}
    state.members.update((member.id, member) for member in ledger.members)
    state.idle = IdleQueue(
        map(state.topics.__getitem__, ledger.idle_lone),
        map(state.topics.__getitem__, ledger.idle_grown),
    )

    topics: defaultdict[str, list[Topic]] = defaultdict(list)
    for topic in ledger.topics:
        topics[topic.lang].append(topic)
    for lang, image in stream.engines.items():
        members = (state.members[i] for topic in topics[lang] for i in topic.articles)
        state.languages[lang] = Language(Engine.thaw(image), topics[lang], members)
    return state
