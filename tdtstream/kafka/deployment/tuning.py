"""The daemon's pace and sizes. They are not settings, since one value suits every deployment."""

from typing import NamedTuple


class Tuning(NamedTuple):
    """Fault runs and tests shrink these, so that rare paths are taken often."""

    #: The most records in a batch of each stage.
    analyser_batch: int = 256
    detector_batch: int = 512
    #: Journal entries and snapshots are cut into Kafka records of this size.
    piece_bytes: int = 512 << 10
    #: A snapshot is due once the journal has grown by this part of the last one's size. The cost
    #: for each article is then constant, and so is the journal's share of a restore.
    snapshot_growth: float = 0.5
    #: A shorter journal is applied in about a second, so a snapshot would not repay its cost.
    least_journal_bytes: int = 32 << 20
    #: How often the detector is told that time has passed in its silent streams.
    tick_seconds: float = 120.0
    #: How often Kafka is asked how far each stage is behind.
    probe_seconds: float = 2.0
    #: An input partition whose offset stands still for this long is paused, or has no analyser.
    stall_seconds: float = 5.0
    #: How long a stop may take. It loses nothing, so it need not wait for a broker or a thread.
    stop_seconds: float = 8.0


DEFAULT_TUNING = Tuning()
