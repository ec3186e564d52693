"""Every Prometheus series of the product.

Labels hold a few fixed words or a partition number, never an id, a source or a stream's name.
"""

from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tdtstream.records.reports import Census

_ERROR_KINDS = ("broker", "access", "fenced", "worker", "registry", "state", "snapshot", "trim")
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)


class Metrics:
    """The series of one process, on a registry of their own."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        # Throughput and outcomes. In the daemon, work is counted once it is committed.
        self.records = self._counter("records", "Records that a stage has finished.", "stage")
        self.events = self._counter("events", "Events written.", "type")
        self.rejections = self._counter(
            "rejected_records", "Records that became dead letters.", "cause"
        )
        self.latency = self._histogram(
            "latency_seconds", "Age of the oldest record in a transaction, at its commit.", "stage"
        )
        self.commit_time = self._histogram("commit_seconds", "Time to commit a batch.", "stage")

        # Kafka.
        self.ready = self._gauge("ready", "1 if /readyz succeeds.")
        self.broker_up = self._gauge("broker_up", "1 if Kafka answered the latest probe.")
        self.lag = self._gauge(
            "lag_records",
            "Offsets that a stage has yet to commit. Every process reports every partition.",
            "stage",
            "partition",
        )
        self.owned = self._gauge("owned_partitions", "Partitions worked on here.", "stage")
        self.standby = self._gauge("standby_partitions", "Partitions kept warm here.")
        self.paused = self._gauge(
            "paused_partitions", "Input partitions paused here as most records are rejected."
        )
        self.skipped = self._counter(
            "skipped_offsets", "Offsets that retention deleted before they were read.", "stage"
        )
        self.errors = self._counter(
            "errors",
            f"Failures ridden out. Kinds: {', '.join(_ERROR_KINDS)}.",
            "stage",
            "kind",
        )

        # The detector's state.
        self.streams = self._gauge("streams", "Streams.", "partition")
        self.live_topics = self._gauge("live_topics", "Topics that are open.", "partition")
        self.terms = self._gauge("terms", "Terms with statistics.", "partition")
        self.remembered = self._gauge("remembered_articles", "Article ids known.", "partition")
        self.forgotten = self._gauge(
            "forgotten_articles",
            "Article ids dropped to stay within the cap, since the state was loaded.",
            "partition",
        )
        self.reused_ids = self._gauge(
            "reused_ids",
            "Articles that came with the id of an unrelated one, since the state was loaded.",
            "partition",
        )
        self.evicted = self._counter("evicted_topics", "Topics closed to stay within the cap.")
        self.snapshots = self._counter("snapshots", "Snapshots written.")
        self.snapshot_time = self._gauge(
            "snapshot_timestamp_seconds", "When the latest snapshot was written.", "partition"
        )
        self.snapshot_size = self._gauge("snapshot_bytes", "The latest snapshot.", "partition")
        self.journal_size = self._gauge(
            "journal_bytes", "Journal written since the latest snapshot.", "partition"
        )
        self.recovery_time = self._histogram(
            "recovery_seconds", "Time from being given a partition to reading it.", "stage"
        )

        # Tagging. The first three series give time and tags per article.
        self.tagged = self._counter("tagged_articles", "Articles shown to the tagger.")
        self.tagging_time = self._counter("tagging_seconds", "Time spent tagging.")
        self.tags = self._counter("tags", "Tags given.")
        self.untagged = self._counter("untagged_articles", "Articles that were given no tag.")

    def expect_errors(self, stage: str) -> None:
        """Start a stage's failures at 0, or Prometheus would see no increase at the first."""
        self.skipped.labels(stage)
        for kind in _ERROR_KINDS:
            self.errors.labels(stage, kind)

    def count_events(self, types: Mapping[str, int]) -> None:
        for event_type, count in types.items():
            self.events.labels(event_type).inc(count)

    def show_census(self, partition: int, census: Census | None) -> None:
        """Publish the size of a partition's state. ``None`` withdraws it."""
        self.streams.labels(partition).set(census.streams if census else 0)
        self.live_topics.labels(partition).set(census.live_topics if census else 0)
        self.terms.labels(partition).set(census.terms if census else 0)
        self.remembered.labels(partition).set(census.remembered_articles if census else 0)
        self.forgotten.labels(partition).set(census.forgotten_articles if census else 0)
        self.reused_ids.labels(partition).set(census.reused_ids if census else 0)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="tdtstream", registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="tdtstream", registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            name, meaning, labels, namespace="tdtstream", registry=self.registry, buckets=_SECONDS
        )
