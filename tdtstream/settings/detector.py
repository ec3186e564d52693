"""How articles are grouped into topics."""

from typing import Literal

from pydantic import Field

from tdtstream.settings.section import Section

MeasureName = Literal["default", "ts", "ir", "rf", "wp"]


class DetectorSettings(Section):
    granularity: Literal["event", "story", "saga"] = "story"
    """How much one topic spans: a single event, an event with its aftermath, or a running story."""
    measure: MeasureName = "default"
    """How an article is scored against a topic. The other four are the TDT paper's."""
    threshold: float | None = None
    """For evaluation: the score needed to join a topic, in place of the measure's own."""
    idle_days: float | None = Field(None, gt=0)
    """Days without an article after which a topic closes. Else 14, 30 or 180, by granularity."""
    confirm_reports: int = Field(3, ge=2)
    """Independent reports that make a topic confirmed."""
    max_topics: int = Field(100_000, ge=1)
    """Live topics in a stream. Past this, the one idle for longest is closed."""
    max_articles: int = Field(500_000, ge=1)
    """Articles remembered in a stream. Only these can be moved, or found to have reprints."""
    max_ids: int = Field(6_000_000, ge=0)
    """Ids of older articles kept in a stream, at 60 bytes each, for resends, edits and removals."""
    max_streams: int = Field(10_000, ge=1)
    """Streams in one detector. Articles of further streams are rejected."""
