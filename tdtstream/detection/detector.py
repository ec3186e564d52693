"""Articles and commands in, events out, with no I/O and no clock."""

from collections.abc import Callable, Container
from typing import Self

from tdtstream.detection import articles, caps, lifecycle, steering
from tdtstream.detection.dry_run import candidates
from tdtstream.detection.identity import cause_of
from tdtstream.detection.policy import Policy
from tdtstream.detection.state import changes
from tdtstream.detection.state.stream import StreamState
from tdtstream.detection.storage import snapshot
from tdtstream.detection.storage.journal import Journal, read_entry
from tdtstream.detection.storage.snapshot import FrozenState
from tdtstream.detection.turn import Turn
from tdtstream.errors import RejectedError
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand
from tdtstream.records.events import Event
from tdtstream.records.reports import Candidate, Census
from tdtstream.records.wire import DetectorInput
from tdtstream.settings.detector import DetectorSettings


class Detector:
    """Owns the topics of any number of streams. The same input always gives the same events.

    With `journal`, it keeps its changes for `take_journal`. It is not thread-safe.
    """

    def __init__(self, settings: DetectorSettings, journal: bool = False) -> None:
        self._policy = Policy(settings)
        self._max_streams = settings.max_streams
        self._journal = Journal() if journal else None
        self._streams: dict[str, StreamState] = {}
        self._forgotten = 0

    def process(self, record: DetectorInput) -> list[Event]:
        """Raises `RejectedError`, having changed nothing, for a stream or topic past a limit."""
        state = self._streams.get(record.stream) or self._add_stream(record.stream)
        if not isinstance(record, Analysed):
            return self._obey(state, record)
        turn = self._turn(state, cause_of(state, record))
        articles.handle(turn, record)
        caps.enforce(turn)
        self._forgotten += turn.forgotten
        return turn.finish()

    def tick(self, quiet_seconds: float, busy: Container[str] = ()) -> list[Event]:
        """Let topics close, after this much more silence in every stream that is not `busy`."""
        events = []
        for state in self._streams.values():
            if state.idle and state.name not in busy:
                turn = self._turn(state, "\0tick")
                turn.commit(changes.Wait(quiet_seconds))
                lifecycle.expire(turn, state.clock.now + state.clock.quiet)
                events += turn.finish()
        return events

    def explain(self, article: Analysed) -> list[Candidate]:
        """The topics that an article is closest to, best first, without taking it in."""
        state = self._streams.get(article.stream)
        if state is None or not articles.has_words(article.text):
            return []
        return candidates(state, article, self._policy)

    def census(self) -> Census:
        states = self._streams.values()
        languages = [language for state in states for language in state.languages.values()]
        return Census(
            streams=len(states),
            live_topics=sum(len(language.topics) for language in languages),
            remembered_articles=sum(len(state.members) for state in states),
            terms=sum(language.engine.term_count() for language in languages),
            forgotten_articles=self._forgotten,
        )

    def take_journal(self) -> bytes:
        """The changes since the last call, or no bytes if there were none."""
        return self._journal.take() if self._journal else b""

    def apply_journal(self, entry: bytes) -> None:
        """Catch up with the detector that wrote `entry`, whatever its settings were."""
        for progress in read_entry(entry) if entry else ():
            state = self._streams.setdefault(progress.stream, StreamState(progress.stream))
            for change in progress.changes:
                state.apply(change)
            state.seq = progress.seq

    def freeze(self) -> FrozenState:
        return FrozenState(self._streams.values())

    @classmethod
    def restore(
        cls,
        data: bytes,
        settings: DetectorSettings,
        journal: bool = False,
        keep: Callable[[str], bool] = lambda _: True,
    ) -> Self:
        """A detector with those streams of a snapshot that `keep` accepts."""
        detector = cls(settings, journal)
        detector._streams = {state.name: state for state in snapshot.read(data, keep)}
        return detector

    def _add_stream(self, name: str) -> StreamState:
        if len(self._streams) >= self._max_streams:
            raise RejectedError(
                "too_many_streams",
                f"stream {name!r} would be past detector.max_streams, {self._max_streams}",
            )
        state = self._streams[name] = StreamState(name)
        return state

    def _obey(self, state: StreamState, command: AnyCommand) -> list[Event]:
        # Its place in the stream is part of its cause, since a client may send one id twice.
        turn = self._turn(state, f"\0command\0{command.id}\0{state.seq}")
        steering.obey(turn, command)
        events = turn.finish()
        for event in events:
            event.command_id, event.actor = command.id, command.actor
        return events

    def _turn(self, state: StreamState, cause: str) -> Turn:
        commit = self._journal.committer(state) if self._journal else state.apply
        return Turn(state, self._policy, commit, cause)
