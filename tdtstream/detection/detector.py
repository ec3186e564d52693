"""Articles and commands in, events out, with no I/O and no clock."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Self

from tdtstream.detection.ledger import changes, records
from tdtstream.detection.rules import (
    caps,
    dry_run,
    identity,
    intake,
    lifecycle,
    removal,
    steering,
    watches,
)
from tdtstream.detection.rules.measures.kinship import KINSHIP, Kinship
from tdtstream.detection.rules.policy import WEIGHTS, Policy, Weights
from tdtstream.detection.rules.turn import Turn, Turns
from tdtstream.detection.state import CommonState, StreamState
from tdtstream.detection.storage import snapshot
from tdtstream.detection.storage.journal import Journal, apply_entry
from tdtstream.detection.storage.snapshot import FrozenState
from tdtstream.errors import RejectedError
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand, Follow, TakeDown
from tdtstream.records.events import CommandRejected, Event
from tdtstream.records.reports import Candidate, Census
from tdtstream.records.topics import AnyRecord, Tombstone
from tdtstream.records.watches import WatchRecords
from tdtstream.records.wire import DetectorInput, Echo, needs_echo
from tdtstream.settings.detector import DetectorSettings


class Detector:
    """Owns the topics of any number of streams. The same input always gives the same events.

    With `journal`, it keeps its changes for `take_journal`. It is not thread-safe.
    """

    def __init__(
        self,
        settings: DetectorSettings,
        journal: bool = False,
        weights: Weights = WEIGHTS,
        kinship: Kinship = KINSHIP,
    ) -> None:
        self._policy = Policy(settings, weights, kinship)
        self._max_streams = settings.max_streams
        self._streams: dict[str, StreamState] = {}
        self._common = CommonState()
        self._journal = Journal(self._common) if journal else None
        self._changed_records: dict[str, dict[str, int]] | None = None
        self._changed_watches: WatchRecords | None = None
        self._forgotten = self._reused_ids = 0

    def process(self, record: DetectorInput) -> list[Event]:
        """Raises `RejectedError`, having changed nothing, for a stream or topic past a limit."""
        if isinstance(record, Analysed):
            if record.deleted and needs_echo(record) and (events := self._remove_by_key(record)):
                return events
            return self._take_in(record)
        if not isinstance(record, Echo):
            return self._obey(record, answers=True)
        if isinstance(record.record, Analysed):
            return self._remove_by_key(record.record, answered=True)
        return self._obey(record.record, answers=False)

    def echo_of(self, command: AnyCommand, answer: Iterable[Event]) -> Echo | None:
        """What the detectors of other streams must hear of a command that was just processed."""
        if not needs_echo(command) or any(isinstance(each, CommandRejected) for each in answer):
            return None
        if isinstance(command, TakeDown):
            return Echo(removal.with_banned_addresses(self._common.bans, command))
        return Echo(command)

    def tick(self, quiet_seconds: float, busy: Container[str] = ()) -> list[Event]:
        """Let topics close, after this much more silence in every stream that is not `busy`."""
        events = []
        for name, state in self._streams.items():
            if state.ledger.idle and name not in busy:
                turn = Turn(state, self._common, self._policy, f"\0tick\0{state.ledger.seq}")
                turn.commit(changes.Wait(quiet_seconds))
                lifecycle.expire(turn, state.ledger.clock.reached + state.ledger.clock.quiet)
                events += self._finish(turn)
        return events

    def explain(self, article: Analysed) -> list[Candidate]:
        """The topics that an article is closest to, best first, without taking it in."""
        state = self._streams.get(article.stream)
        if state is None or not intake.has_words(article.text):
            return []
        return dry_run.candidates(state, article, self._policy)

    def matches(self, article: Analysed) -> list[str]:
        """The watches that an article would match, without taking it in."""
        return self._common.matches.match(article) if intake.has_words(article.text) else []

    def change_watches(self, queries: Mapping[str, str | None]) -> None:
        """As the command `ChangeWatches`, but with no event. Raises `WatchError`."""
        watches.change(self._common, queries)

    def watches(self) -> WatchRecords:
        return dict(self._common.watches.by_name)

    def take_watches(self) -> WatchRecords:
        """The watches that have changed since the last call. The first call gives them all."""
        if self._changed_watches is None:
            self._changed_watches = self._common.watches.subscribe()
            return self.watches()
        changed = self._changed_watches.copy()
        self._changed_watches.clear()
        return changed

    def census(self) -> Census:
        states = self._streams.values()
        languages = [language for state in states for language in state.words.languages.values()]
        return Census(
            streams=len(states),
            live_topics=sum(state.ledger.live_topics() for state in states),
            remembered_articles=sum(len(state.ledger.articles) for state in states),
            terms=sum(language.engine.vocabulary() for language in languages),
            forgotten_articles=self._forgotten,
            reused_ids=self._reused_ids,
        )

    def seqs(self) -> dict[str, int]:
        """The `seq` of each stream's latest event."""
        return {name: state.ledger.seq for name, state in self._streams.items()}

    def records(self) -> Iterator[AnyRecord]:
        """How every topic and storyline stands."""
        for state in self._streams.values():
            yield from records.all_records(state.ledger)

    def topic_of(self, stream: str, article_id: str) -> str | None:
        """``None`` if the article is in no topic, or has been forgotten."""
        state = self._streams.get(stream)
        article = state.ledger.articles.get(article_id) if state else None
        return (article.topic_id or None) if article else None

    def track_records(self) -> None:
        """From now on, note which records change, for `take_records`."""
        self._changed_records = {}

    def take_records(self) -> list[AnyRecord | Tombstone]:
        """The records that have changed since the last call, each once."""
        assert self._changed_records is not None, "call track_records first"
        changed, self._changed_records = self._changed_records, {}
        return [
            records.record_for(self._streams[stream].ledger, key)
            for stream, keys in changed.items()
            for key in keys
        ]

    def take_journal(self) -> bytes:
        """The changes since the last call, or no bytes if there were none."""
        return self._journal.take() if self._journal else b""

    def apply_journal(self, entry: bytes) -> None:
        """Catch up with the detector that wrote `entry`, whatever its settings were."""
        if entry:
            apply_entry(
                entry, self._common, lambda name: self._streams.get(name) or self._add(name)
            )

    def freeze(self) -> FrozenState:
        return FrozenState(self._common, self._streams.values())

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
        detector._adopt(snapshot.read(data, detector._common, keep))
        return detector

    def absorb(self, other: "Detector") -> None:
        """Take over all that a detector of other streams holds. It must not be used afterwards."""
        self._common.absorb(other._common)
        self._adopt(other._streams.values())

    def _take_in(self, record: Analysed) -> list[Event]:
        state = self._streams.get(record.stream) or self._open_stream(record.stream)
        ledger, given_id = state.ledger, None
        if record.id in ledger.articles or record.id in ledger.namesakes or ledger.has_forgotten:
            resolved = identity.resolve(ledger, record)
            if resolved.id != record.id:
                given_id, record = record.id, resolved
                self._reused_ids += not record.deleted and record.id not in ledger.articles
        turn = Turn(state, self._common, self._policy, identity.cause_of(ledger, record))
        expected = len(ledger.articles) + (record.id not in ledger.articles)
        intake.handle(turn, record, given_id)
        caps.enforce(turn)
        self._forgotten += max(expected - len(ledger.articles), 0)
        return self._finish(turn)

    def _remove_by_key(self, tombstone: Analysed, answered: bool = False) -> list[Event]:
        turns = Turns(self._streams, self._common, self._policy, f"\0tombstone\0{tombstone.id}")
        removal.remove_by_key(turns, tombstone.id, answered)
        return [event for turn in turns.begun.values() for event in self._finish(turn)]

    def _obey(self, command: AnyCommand, answers: bool) -> list[Event]:
        turns = Turns(self._streams, self._common, self._policy, f"\0command\0{command.id}")
        if answers:
            steering.obey(turns, command, self._stream_to_answer_in(command))
        else:
            steering.overhear(turns, command)
        events = [event for turn in turns.begun.values() for event in self._finish(turn)]
        for event in events:
            event.command_id, event.actor = command.id, command.actor
        return events

    def _stream_to_answer_in(self, command: AnyCommand) -> str:
        """An answer is an event, and so needs a stream. Only a follow has a use for a new one."""
        if command.stream not in self._streams:
            if self._streams and not (isinstance(command, Follow) and self._has_room()):
                return next(iter(self._streams))
            self._add(command.stream)
        return command.stream

    def _has_room(self) -> bool:
        """The first stream may exist only to carry a command's answer. It then does not count."""
        first = next((state.ledger for state in self._streams.values()), None)
        is_unused = first is not None and not first.count and not first.topics
        return len(self._streams) - is_unused < self._max_streams

    def _open_stream(self, name: str) -> StreamState:
        if not self._has_room():
            raise RejectedError(
                "too_many_streams",
                f"stream {name!r} would be past detector.max_streams, {self._max_streams}",
            )
        return self._add(name)

    def _add(self, name: str) -> StreamState:
        self._adopt([StreamState(name)])
        return self._streams[name]

    def _adopt(self, states: Iterable[StreamState]) -> None:
        for state in states:
            self._streams[state.ledger.stream] = state
            state.commit = self._journal.committer(state) if self._journal else state.apply

    def _finish(self, turn: Turn) -> list[Event]:
        events = turn.finish()
        if self._journal:
            self._journal.note(turn.state, turn.told)
        if self._changed_records is not None and turn.told:
            self._changed_records.setdefault(turn.ledger.stream, {}).update(turn.told)
        return events
